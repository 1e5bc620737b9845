package browser

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/offprint-dev/offprint/artifact"
)

// PathVariable is the environment variable that names the browser to use.
const PathVariable = "OFFPRINT_CHROME"

// Find returns the path of the browser to run.
func Find() (string, error) {
	if named := os.Getenv(PathVariable); named != "" {
		path, err := exec.LookPath(named)
		if err != nil {
			return "", artifact.Errorf(artifact.CodeFailed, "%s does not name a program: %w", PathVariable, err).
				WithHint("Set it to the path of Chrome or Chromium, or unset it.")
		}
		return path, nil
	}
	for _, candidate := range candidates() {
		if path, err := exec.LookPath(candidate); err == nil {
			return path, nil
		}
	}
	return "", artifact.Errorf(artifact.CodeFailed, "neither Chrome nor Chromium was found").
		WithHint("Install one (on Debian: apt install chromium-headless-shell), or set %s to its path.", PathVariable)
}

// candidates lists headless shells first: they are twice as fast as a full browser.
func candidates() []string {
	all := []string{"chromium-headless-shell", "chrome-headless-shell", "headless-shell", "headless_shell"}
	if cache, err := os.UserCacheDir(); err == nil {
		downloaded, _ := filepath.Glob(filepath.Join(cache, "ms-playwright", "chromium_headless_shell-*", "*", "*headless[-_]shell*"))
		slices.Reverse(downloaded)
		all = append(all, downloaded...)
	}
	all = append(all, "chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome", "microsoft-edge")
	switch runtime.GOOS {
	case "darwin":
		for _, folder := range []string{"/Applications", os.ExpandEnv("$HOME/Applications")} {
			for _, app := range []string{"Chromium", "Google Chrome", "Microsoft Edge"} {
				all = append(all, filepath.Join(folder, app+".app", "Contents", "MacOS", app))
			}
		}
	case "windows":
		for _, program := range []string{`Chromium\Application\chrome.exe`, `Google\Chrome\Application\chrome.exe`, `Microsoft\Edge\Application\msedge.exe`} {
			for _, folder := range []string{"ProgramFiles", "ProgramFiles(x86)", "LocalAppData"} {
				all = append(all, os.Getenv(folder)+`\`+program)
			}
		}
	}
	return all
}
