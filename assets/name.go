package assets

import (
	"cmp"
	"path"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// maxName, in bytes, leaves room in a file system's 255 for a number to be added.
const maxName = 200

// SafeName makes any text the name of one visible file, which every file system
// takes and which reads as what it is: a right-to-left override could hide its extension.
func SafeName(name string) string {
	name = name[strings.LastIndexAny(name, `/\`)+1:]
	name = strings.Map(func(r rune) rune {
		if !unicode.IsGraphic(r) || r == unicode.ReplacementChar || strings.ContainsRune(`:*?"<>|`, r) {
			return '_'
		}
		return r
	}, name)
	// A leading dot would hide the file, and a leading dash make it a command's flag.
	name = strings.TrimRight(strings.TrimLeft(norm.NFC.String(name), " .-"), " .")
	if isDevice(name) {
		name = "_" + name
	}
	if len(name) > maxName {
		ext := path.Ext(name)
		if len(ext) > 16 {
			ext = ""
		}
		return SafeName(strings.ToValidUTF8(name[:maxName-len(ext)], "") + ext)
	}
	return cmp.Or(name, "asset")
}

// isDevice reports whether Windows takes the name for a device, as it does whatever the extension.
func isDevice(name string) bool {
	stem, _, _ := strings.Cut(strings.ToUpper(name), ".")
	switch stem = strings.TrimRight(stem, " "); stem {
	case "CON", "PRN", "AUX", "NUL", "CONIN$", "CONOUT$":
		return true
	}
	port := []rune(stem)
	return len(port) == 4 && unicode.IsNumber(port[3]) && (strings.HasPrefix(stem, "COM") || strings.HasPrefix(stem, "LPT"))
}
