// Package glob finds files by the patterns of Storybook's stories and of
// workspaces: stars, classes, braces, and groups such as @(a|b) and !(a).
package glob

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// Split divides a pattern into the folder that it spells out and the rest. The rest is empty for a plain path.
func Split(pattern string) (folder, rest string) {
	at := strings.IndexAny(pattern, "*?[{(")
	if at < 0 {
		return pattern, ""
	}
	slash := strings.LastIndexByte(pattern[:at], '/')
	return pattern[:slash+1], pattern[slash+1:]
}

// Find lists the matching files under root, sorted, as slash-separated paths from root.
// A wildcard matches no hidden name and no node_modules, and ** follows no link.
func Find(root, pattern string) ([]string, error) {
	var found []string
	for _, plain := range expand(pattern) {
		var segments []segment
		for text := range strings.SplitSeq(path.Clean(plain), "/") {
			s, err := compile(text)
			if err != nil {
				return nil, err
			}
			segments = append(segments, s)
		}
		if last := segments[len(segments)-1]; last.text == "**" {
			anything, _ := compile("*")
			segments = append(segments, anything)
		}
		w := walker{root: root, found: &found}
		w.enter("", segments)
	}
	slices.Sort(found)
	return slices.Compact(found), nil
}

// expand spells out braces, which may hold slashes.
func expand(pattern string) (all []string) {
	closing := strings.IndexByte(pattern, '}')
	opening := strings.LastIndexByte(pattern[:max(closing, 0)], '{')
	if opening < 0 {
		return []string{pattern}
	}
	for choice := range strings.SplitSeq(pattern[opening+1:closing], ",") {
		all = append(all, expand(pattern[:opening]+choice+pattern[closing+1:])...)
	}
	return all
}

// segment matches one name. With a !(…) group, yes takes anything there, and no what the group lists.
type segment struct {
	text    string
	yes, no *regexp.Regexp
}

func compile(text string) (s segment, err error) {
	s.text = text
	if _, rest := Split(text); rest == "" || text == "**" {
		return s, nil
	}
	if s.yes, err = regexp.Compile(translate(text, true)); err == nil && strings.Contains(text, "!(") {
		s.no, err = regexp.Compile(translate(text, false))
	}
	return s, err
}

func translate(text string, lenient bool) string {
	var b strings.Builder
	var closers []string
	for i := 0; i < len(text); i++ {
		c := text[i]
		switch class := strings.IndexByte(text[i:], ']'); {
		case strings.IndexByte("@?*+!", c) >= 0 && strings.HasPrefix(text[i+1:], "("):
			closer := ")" + strings.Trim(string(c), "@!")
			if c == '!' && lenient {
				closer = "|.*)"
			}
			closers = append(closers, closer)
			b.WriteString("(?:")
			i++
		case c == '(':
			closers = append(closers, ")")
			b.WriteString("(?:")
		case c == ')' && len(closers) > 0:
			b.WriteString(closers[len(closers)-1])
			closers = closers[:len(closers)-1]
		case c == '|' && len(closers) > 0:
			b.WriteByte('|')
		case c == '*':
			b.WriteString(".*")
		case c == '?':
			b.WriteByte('.')
		case c == '[' && class > 1:
			b.WriteString(strings.Replace(text[i:i+class+1], "[!", "[^", 1))
			i += class
		default:
			b.WriteString(regexp.QuoteMeta(text[i : i+1]))
		}
	}
	return "^(?:" + b.String() + ")$"
}

func (s segment) matches(name string) bool {
	switch {
	case s.yes == nil:
		return name == s.text
	case hidden(name) && !strings.HasPrefix(s.text, "."):
		return false
	}
	return s.yes.MatchString(name) && (s.no == nil || !s.no.MatchString(name))
}

func hidden(name string) bool { return name[0] == '.' || name == "node_modules" }

type walker struct {
	root  string
	found *[]string
}

func (w walker) enter(at string, segments []segment) {
	full := filepath.Join(w.root, at)
	switch {
	case len(segments) == 0:
		if info, err := os.Stat(full); err == nil && info.Mode().IsRegular() {
			*w.found = append(*w.found, at)
		}
	case segments[0].yes == nil && segments[0].text != "**":
		w.enter(path.Join(at, segments[0].text), segments[1:])
	default:
		entries, _ := os.ReadDir(full) // a file, or a folder that is not there, holds no match
		w.among(at, entries, segments)
	}
}

func (w walker) among(at string, entries []fs.DirEntry, segments []segment) {
	deep := segments[0].text == "**"
	if deep {
		w.among(at, entries, segments[1:])
	}
	for _, entry := range entries {
		switch name := entry.Name(); {
		case deep && entry.IsDir() && !hidden(name):
			w.enter(path.Join(at, name), segments)
		case !deep && segments[0].matches(name):
			w.enter(path.Join(at, name), segments[1:])
		}
	}
}
