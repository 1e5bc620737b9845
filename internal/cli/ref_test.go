package cli

import (
	"net/url"
	"testing"
)

func TestParseURL(t *testing.T) {
	const id = "abcdefgh234567ab"
	for text, want := range map[string]*Ref{
		"https://h.example/a/" + id:                                {},
		"HTTPS://H.example/a/" + id + "/":                          {},
		"https://h.example/a/" + id + "/d/a%20b.md?v=3#top":        {Version: 3, Page: "d/a%20b.md", Fragment: "top"},
		"http://127.0.0.1:1/s/mount/a/" + id:                       {},
		"http://" + id + ".localhost:1/":                           {},
		"https://" + id + "-v2.content.example/a/b.html":           {Version: 2, Page: "a/b.html"},
		"https://h.example/c/" + id + "-v4/x.md":                   {Version: 4, Page: "x.md"},
		"https://sixteenletterssx.example/a/" + id:                 {},
		"https://h.example/signin?code=c&next=%2Fa%2F" + id:        {},
		"https://h.example/":                                       nil,
		"https://h.example/a/short":                                nil,
		"https://h.example/a/" + id + "?v=0":                       nil,
		"https://h.example/signin?code=c":                          nil,
		"https://h.example/signin?next=%2Fsignin%3Fnext%3D%2Fsign": nil,
		"ftp://h.example/a/" + id:                                  nil,
	} {
		u, err := url.Parse(text)
		if err != nil {
			t.Fatal(err)
		}
		var got Ref
		ok := got.parse(u)
		if want != nil {
			want.Artifact = id
		}
		if ok != (want != nil) || ok && got != *want {
			t.Errorf("%s: got %+v, %t; want %+v", text, got, ok, want)
		}
	}
}
