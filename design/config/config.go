// Package config reads and writes .design-sync/config.json, and names the
// other places in that folder.
package config

import (
	"maps"
	"path/filepath"
	"time"

	"github.com/offprint-dev/offprint/design"
)

// Places in the folder being synced, with forward slashes.
const (
	Folder     = ".design-sync"
	Path       = Folder + "/config.json"
	SchemaPath = Folder + "/config.schema.json"
	// Previews holds the user's previews, and Twins the generated ones.
	Previews = Folder + "/previews"
	Twins    = Cache + "/previews"
	Cache    = Folder + "/.cache"
)

// Config is config.json. Its paths are relative to the folder that holds .design-sync.
type Config struct {
	// Project is the URL of the remote project.
	Project string       `json:"project,omitempty"`
	Shape   design.Shape `json:"shape,omitempty"`
	// Package names the package to sync: one of the workspace, or an installed one.
	Package string `json:"package,omitempty"`
	// Storybook is the folder that holds main.*.
	Storybook     string   `json:"storybook,omitempty"`
	DefaultBranch string   `json:"default_branch,omitempty"`
	Entries       []string `json:"entries,omitempty"`
	// Styles are paths, or files of installed packages.
	Styles []string `json:"styles,omitempty"`
	// Exclude holds globs of components' names or titles, previews' ids, and story files.
	Exclude   []string          `json:"exclude,omitempty"`
	Provider  *design.Provider  `json:"provider,omitempty"`
	Aliases   map[string]string `json:"aliases,omitempty"`
	Viewports []Viewport        `json:"viewports,omitempty"`
	Themes    []Theme           `json:"themes,omitempty"`
	// Overrides declares the steps that overrides/<name>.mjs replace.
	Overrides []string `json:"overrides,omitempty"`
	// Timeout is how many seconds one story may take. See StoryTimeout.
	Timeout float64 `json:"timeout,omitempty"`
}

// Viewport is a window size at which every preview is captured.
type Viewport struct {
	Name   string `json:"name"`
	Width  int    `json:"width"`
	Height int    `json:"height"`
}

// Theme is a colour scheme and Storybook globals under which every preview is captured.
type Theme struct {
	Name    string         `json:"name"`
	Dark    bool           `json:"dark,omitempty"`
	Globals map[string]any `json:"globals,omitempty"`
}

// StoryTimeout is how long one story may take. Zero leaves it to capture.
func (c *Config) StoryTimeout() time.Duration {
	return time.Duration(c.Timeout * float64(time.Second))
}

// Variants pairs every viewport with every theme. A name leaves out the first
// viewport and the first theme, so adding a theme renames no screenshot.
func (c *Config) Variants() []design.Variant {
	viewports, themes := c.Viewports, c.Themes
	if len(viewports) == 0 {
		viewports = []Viewport{{Width: 800, Height: 600}}
	}
	if len(themes) == 0 {
		themes = []Theme{{}}
	}
	var variants []design.Variant
	for i, viewport := range viewports {
		for j, theme := range themes {
			v := design.Variant{Width: viewport.Width, Height: viewport.Height, Dark: theme.Dark, Globals: maps.Clone(theme.Globals)}
			switch {
			case i > 0 && j > 0:
				v.Name = viewport.Name + "-" + theme.Name
			case i > 0:
				v.Name = viewport.Name
			case j > 0:
				v.Name = theme.Name
			}
			variants = append(variants, v)
		}
	}
	return variants
}

// CacheDir is where the stages keep their work for the folder dir.
func CacheDir(dir string) string { return filepath.Join(dir, filepath.FromSlash(Cache)) }
