package home

import (
	"os"
	"path/filepath"
	"testing"
)

func TestDataFolder(t *testing.T) {
	for _, c := range []struct{ goos, xdg, want string }{
		{"linux", "", "/u/.local/share"},
		{"linux", "relative", "/u/.local/share"},
		{"linux", "/data", "/data"},
		{"darwin", "", "/u/Library/Application Support"},
		{"windows", "/data", "local"},
	} {
		env := map[string]string{"HOME": "/u", "XDG_DATA_HOME": c.xdg, "LOCALAPPDATA": "local"}
		if got := dataFolder(c.goos, func(name string) string { return env[name] }); got != c.want {
			t.Errorf("%+v: got %s", c, got)
		}
	}
	if h, err := Find(func(string) string { return "" }); err == nil {
		t.Errorf("with no variables, the home is %s", h)
	}
}

func TestCreateClosesOnlyAFolderOfItsOwn(t *testing.T) {
	shared := t.TempDir()
	empty := filepath.Join(shared, "empty")
	for _, err := range []error{os.Mkdir(empty, 0o700), os.Chmod(empty, 0o755), os.Chmod(shared, 0o755)} {
		if err != nil {
			t.Fatal(err)
		}
	}
	for dir, want := range map[string]os.FileMode{shared: 0o755, empty: 0o700, filepath.Join(shared, "a", "new"): 0o700} {
		if err := Home(dir).Create(); err != nil {
			t.Fatal(err)
		}
		if info, err := os.Stat(dir); err != nil || info.Mode().Perm() != want {
			t.Errorf("%s: %v, %v", dir, info, err)
		}
	}
}
