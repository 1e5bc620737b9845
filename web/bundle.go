package web

import (
	"fmt"
	"path"
	"strconv"
	"strings"

	esbuild "github.com/evanw/esbuild/pkg/api"

	"github.com/offprint-dev/offprint/artifact"
)

func build(name, source string) (*Asset, error) {
	mediaType := artifact.TypeByName(name)
	read := Files.ReadFile
	if mediaType == artifact.TypeJavaScript || mediaType == artifact.TypeCSS {
		read = bundle
	}
	body, err := read(source)
	if err != nil {
		return nil, err
	}
	if artifact.IsText(mediaType) {
		mediaType += "; charset=utf-8"
	}
	return &Asset{Body: body, Gzip: Gzip(body), Type: mediaType, ETag: strconv.Quote(artifact.Sum(body).String()[:20])}, nil
}

// bundle joins an entry with all that it imports. A script comes out as one
// function call, which runs both as a classic script and as a module.
func bundle(entry string) ([]byte, error) {
	result := esbuild.Build(esbuild.BuildOptions{
		EntryPoints:       []string{entry},
		Bundle:            true,
		Format:            esbuild.FormatIIFE,
		Target:            esbuild.ES2022,
		MinifyWhitespace:  true,
		MinifySyntax:      true,
		MinifyIdentifiers: true,
		Plugins:           []esbuild.Plugin{{Name: "embedded", Setup: readEmbedded}},
	})
	if len(result.Errors) > 0 {
		messages := esbuild.FormatMessages(result.Errors, esbuild.FormatMessagesOptions{Kind: esbuild.ErrorMessage})
		return nil, fmt.Errorf("bundle %s: %s", entry, strings.Join(messages, ""))
	}
	return result.OutputFiles[0].Contents, nil
}

// readEmbedded makes esbuild read Files instead of the disk.
func readEmbedded(b esbuild.PluginBuild) {
	b.OnResolve(esbuild.OnResolveOptions{Filter: ".*"}, func(args esbuild.OnResolveArgs) (esbuild.OnResolveResult, error) {
		if strings.HasPrefix(args.Path, "/") || strings.HasPrefix(args.Path, "#") || strings.Contains(args.Path, ":") {
			return esbuild.OnResolveResult{Path: args.Path, External: true}, nil
		}
		name := path.Join(path.Dir(args.Importer), args.Path)
		if ext := path.Ext(name); ext == "" || ext == ".js" {
			name = strings.TrimSuffix(name, ext) + ".ts"
		}
		return esbuild.OnResolveResult{Path: name, Namespace: "web"}, nil
	})
	b.OnLoad(esbuild.OnLoadOptions{Filter: ".*"}, func(args esbuild.OnLoadArgs) (esbuild.OnLoadResult, error) {
		source, err := Files.ReadFile(args.Path)
		loader := esbuild.LoaderDataURL
		switch path.Ext(args.Path) {
		case ".ts":
			loader = esbuild.LoaderTS
		case ".css":
			loader = esbuild.LoaderCSS
		}
		return esbuild.OnLoadResult{Contents: new(string(source)), Loader: loader}, err
	})
}
