package capture

import (
	"bytes"
	"context"
	"fmt"
	"path"
	"regexp"
	"slices"
	"sync"
)

var dynamicImport = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`import\("(\.\.?/[^"\n]+)"\)`) })

// announceImports makes each dynamic import of a project's file hold the
// story's clock. It is the one kind of request that a script cannot observe.
func (p *proxy) announceImports(ctx context.Context, name string, script []byte) []byte {
	if !bytes.Contains(script, []byte(`import(".`)) {
		return script
	}
	return dynamicImport().ReplaceAllFunc(script, func(call []byte) []byte {
		imported := path.Join(path.Dir(name), string(dynamicImport().FindSubmatch(call)[1]))
		if _, err := p.read(ctx, imported); err != nil {
			return call // it is text that only looks like code
		}
		return fmt.Appendf(nil, "Reflect.apply(globalThis.__offprintWait??Object,0,[%s])", call)
	})
}

// stillSVG ends the CSS animations of an image, which a page's scripts cannot reach.
func stillSVG(svg []byte) []byte {
	end := bytes.LastIndex(svg, []byte("</svg>"))
	if end < 0 || !bytes.Contains(svg, []byte("@keyframes")) {
		return svg
	}
	return slices.Concat(svg[:end], []byte("<style>*{animation-duration:0s!important;animation-delay:0s!important}</style>"), svg[end:])
}
