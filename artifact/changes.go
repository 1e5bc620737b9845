package artifact

// Status says how a file differs between two manifests.
type Status string

// The ways in which a file can differ.
const (
	Added    Status = "added"
	Modified Status = "modified"
	Removed  Status = "removed"
)

// Change is one file that differs between two manifests.
type Change struct {
	Path   string `json:"path"`
	Status Status `json:"status" enum:"added,modified,removed"`
}

// Changes lists what turns one sorted list of files into another, by path.
func Changes(from, to []File) []Change {
	changes := []Change{}
	for len(from) > 0 || len(to) > 0 {
		switch {
		case len(to) == 0 || len(from) > 0 && from[0].Path < to[0].Path:
			changes = append(changes, Change{from[0].Path, Removed})
			from = from[1:]
		case len(from) == 0 || to[0].Path < from[0].Path:
			changes = append(changes, Change{to[0].Path, Added})
			to = to[1:]
		default:
			if from[0].Digest != to[0].Digest {
				changes = append(changes, Change{to[0].Path, Modified})
			}
			from, to = from[1:], to[1:]
		}
	}
	return changes
}
