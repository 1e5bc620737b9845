package capture

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/chromedp"
)

// Environment digests what decides pixels apart from the project: the browser, the platform and its fonts.
func (b *Browser) Environment(ctx context.Context) (string, error) {
	hash := sha256.New()
	for _, folder := range fontFolders() {
		listFiles(hash, folder)
	}
	if err := b.wait(ctx); err != nil {
		return "", err
	}
	version, err := cdp.Call(ctx, chromedp.FromContext(b.root).Browser, browser.GetVersion, cdp.Empty{})
	if err != nil {
		return "", fmt.Errorf("ask the browser for its version: %w", err)
	}
	fmt.Fprintln(hash, version.Product, version.Revision, runtime.GOOS, runtime.GOARCH)
	return hex.EncodeToString(hash.Sum(nil)[:8]), nil
}

// fontFolders lists where fonts, and the rules that choose among them, are installed.
func fontFolders() []string {
	home, _ := os.UserHomeDir()
	switch runtime.GOOS {
	case "darwin":
		// The system draws the text there, so its version counts too.
		return []string{"/System/Library/CoreServices/SystemVersion.plist", "/System/Library/Fonts", "/Library/Fonts", home + "/Library/Fonts"}
	case "windows":
		return []string{os.Getenv("WINDIR") + `\Fonts`, os.Getenv("LocalAppData") + `\Microsoft\Windows\Fonts`}
	}
	config, _ := os.UserConfigDir()
	return []string{
		"/etc/fonts", "/usr/share/fonts", "/usr/local/share/fonts",
		home + "/.fonts", home + "/.fonts.conf", cmp.Or(os.Getenv("XDG_DATA_HOME"), home+"/.local/share") + "/fonts", config + "/fontconfig",
		os.Getenv("FONTCONFIG_FILE"), os.Getenv("FONTCONFIG_PATH"),
	}
}

// listFiles describes each file under root: settings by their content, and
// fonts, which are large and only ever replaced, by name and size. What cannot
// be read is left out, as the browser cannot read it either.
func listFiles(w io.Writer, root string) {
	root, err := filepath.EvalSymlinks(root)
	if err != nil || root == "." {
		return
	}
	_ = filepath.WalkDir(root, func(path string, _ fs.DirEntry, _ error) error {
		name := filepath.Base(path)
		if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || name == ".uuid" {
			return nil
		} else if ext := filepath.Ext(name); ext != ".conf" && ext != ".plist" && path != root {
			fmt.Fprintln(w, name, info.Size())
		} else if content, err := os.ReadFile(path); err == nil {
			fmt.Fprintf(w, "%s %q\n", name, content)
		}
		return nil
	})
}
