package api

import (
	"time"

	"github.com/offprint-dev/offprint/artifact"
)

// KeptDays is how long a deleted artifact is safe from garbage collection.
const KeptDays = 30

// DefaultGrace is how long unused bytes are left, which outlasts any upload or backup.
const DefaultGrace = 24 * time.Hour

// The operations that look after storage. Those on deleted artifacts declare
// no role, since no one has one there; they are the owner's alone.
var (
	CheckStorage = declare[CheckInput, Checked](Spec{
		Name: "admin.check", Summary: "Read and hash what some artifacts have stored; repeat until there is no next_cursor", Access: Admin, Long: true,
	})
	CollectGarbage = declare[CollectInput, Collected](Spec{
		Name: "admin.gc", Summary: "Reclaim abandoned uploads, removed versions, and artifacts deleted more than 30 days ago",
		Access: Admin, Write: true, Destructive: true, Long: true,
	})
	ListDeleted = declare[Paging, List[Deleted]](Spec{
		Name: "artifacts.deleted", Summary: "List your deleted artifacts, the last deleted first",
	})
	Undelete = declare[Target, Undeleted](Spec{
		Name: "artifacts.undelete", Summary: "Bring back an artifact of yours, shared as it was", Write: true, Manage: true,
	})
	Purge = declare[Target, None](Spec{
		Name: "artifacts.purge", Summary: "Erase an artifact of yours, deleted or not, at once and for good",
		Write: true, Manage: true, Destructive: true, Long: true,
	})
)

// CheckInput says where a check goes on.
type CheckInput struct {
	Cursor string `json:"cursor,omitempty" pattern:"^[a-z2-7]*$" doc:"The next_cursor of the call before."`
}

// Checked is what a check read, and what it found.
type Checked struct {
	OK         bool      `json:"ok"`
	Artifacts  int       `json:"artifacts"`
	Versions   int       `json:"versions"`
	Proposals  int       `json:"proposals"`
	Assets     int       `json:"assets"`
	Bytes      int64     `json:"bytes"`
	Problems   []*Damage `json:"problems"`
	NextCursor string    `json:"next_cursor,omitempty"`
}

// Damage is something stored that is not whole.
type Damage struct {
	Artifact  string `json:"artifact"`
	Path      string `json:"path,omitempty"`
	Versions  []int  `json:"versions,omitempty"`
	Proposals []int  `json:"proposals,omitempty"`
	Asset     string `json:"asset,omitempty"`
	Pack      string `json:"pack,omitempty"`
	Message   string `json:"message"`
}

// CollectInput tunes a garbage collection.
type CollectInput struct {
	Grace int64 `json:"grace,omitempty" minimum:"0" maximum:"3153600000" doc:"Seconds that unused bytes are left for uploads and backups under way. A day if unset."`
}

// Collected is what a garbage collection did.
type Collected struct {
	Artifacts int   `json:"artifacts" doc:"Deleted artifacts that were erased."`
	Versions  int   `json:"versions" doc:"Versions that were past their artifact's limit, and had lost their reason to stay."`
	Runs      int   `json:"runs" doc:"Remote runs that ended long ago."`
	Audit     int   `json:"audit" doc:"Entries of the audit log that were past the server's retention."`
	Rewritten int   `json:"rewritten" doc:"Packs whose live files were moved to a new one."`
	Packs     int   `json:"packs" doc:"Packs that were removed from storage."`
	Bytes     int64 `json:"bytes"`
	Waiting   int   `json:"waiting" doc:"Unused packs that are still in their grace period."`
	Foreign   int   `json:"foreign" doc:"Objects that this database does not know as its own, and leaves alone."`
}

// Deleted is an artifact that can be brought back.
type Deleted struct {
	ID      string    `json:"id"`
	Title   string    `json:"title"`
	Name    string    `json:"name"`
	Version int       `json:"version"`
	Deleted time.Time `json:"deleted_at"`
	Kept    time.Time `json:"kept_until"`
}

// Undeleted is an artifact that was brought back.
type Undeleted struct {
	artifact.Artifact
	Version     int    `json:"version"`
	URL         string `json:"url"`
	DroppedName string `json:"dropped_name,omitempty" doc:"Its name, if another artifact has taken that."`
}
