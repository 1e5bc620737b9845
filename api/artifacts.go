package api

import "github.com/offprint-dev/offprint/artifact"

// The operations that read and manage artifacts.
var (
	ListArtifacts = declare[ListArtifactsInput, List[Listed]](Spec{
		Name: "artifacts.list", Summary: "List artifacts, the last updated first", Access: Guests,
	})
	GetArtifact = declare[VersionInput, Artifact](Spec{
		Name: "artifacts.get", Summary: "Describe an artifact at one version", Role: artifact.RoleViewer,
	})
	DeleteArtifact = declare[Target, None](Spec{
		Name: "artifacts.delete", Summary: "Delete an artifact and its history",
		Role: artifact.RoleOwner, Write: true, Destructive: true,
	})
	ListVersions = declare[ListVersionsInput, List[artifact.Version]](Spec{
		Name: "versions.list", Summary: "List versions, the newest first", Role: artifact.RoleViewer, History: true,
	})
	GetVersion = declare[VersionInput, Snapshot](Spec{
		Name: "versions.get", Summary: "Get a version with its manifest", Role: artifact.RoleViewer,
	})
	ReadFiles = declare[ReadFilesInput, Download](Spec{
		Name: "versions.read", Summary: "Read files of a version, one after another", Role: artifact.RoleViewer,
	})
	DiffVersions = declare[DiffInput, Diff](Spec{
		Name: "versions.diff", Summary: "Compare two versions", Role: artifact.RoleViewer, History: true,
	})
	Rollback = declare[VersionInput, Published](Spec{
		Name: "versions.rollback", Summary: "Publish an earlier version again, as a new one",
		Role: artifact.RoleEditor, Write: true,
	})
	ListEvents = declare[ListEventsInput, List[Event]](Spec{
		Name: "events.list", Summary: "List events after a sequence number, the oldest first", Role: artifact.RoleViewer,
	})
)

// Listed is an artifact as its caller sees it in a list.
type Listed struct {
	artifact.Artifact
	Version int           `json:"version"`
	URL     string        `json:"url" doc:"The viewer; always the latest version."`
	Role    artifact.Role `json:"role" doc:"The caller's."`
	OwnWork bool          `json:"own_work,omitempty" doc:"Only with authors: the caller owns it, and published every version."`
}

// Artifact is an artifact at one version, as its caller sees it.
type Artifact struct {
	Listed
	ContentURL string          `json:"content_url" doc:"Ends in a slash. Names a fixed version if one was asked for."`
	Digest     artifact.Digest `json:"digest" doc:"SHA-256 of the version's manifest."`
	Entry      string          `json:"entry"`
	Files      int             `json:"files"`
	Size       int64           `json:"size"`
	Actor      artifact.Actor  `json:"actor" doc:"Who published the version."`
	Contract   Contract        `json:"contract"`
}

// Contract is what a page may rely on.
type Contract struct {
	Runtime      int                   `json:"runtime"`
	Capabilities artifact.Capabilities `json:"capabilities"`
	Design       artifact.Pin          `json:"design,omitzero"`
}

// ListArtifactsInput filters the list of artifacts.
type ListArtifactsInput struct {
	Paging
	Scope   string `json:"scope,omitempty" enum:"mine,shared,all" doc:"all if unset."`
	Query   string `json:"query,omitempty" maxLength:"300" doc:"Words that the title or name must hold, in any letter case."`
	Name    string `json:"name,omitempty" doc:"Only the caller's own artifact with exactly this name."`
	Authors bool   `json:"authors,omitempty" doc:"Also give own_work."`
}

// VersionInput names one version of an artifact.
type VersionInput struct {
	Target
	Version  int `json:"version,omitempty" minimum:"0" doc:"The latest if unset."`
	Proposal int `json:"proposal,omitempty" minimum:"0" doc:"A proposal, in place of a version."`
}

// Number is the version as the server numbers it: 0 for the latest, and below 0 for a proposal.
func (v VersionInput) Number() int {
	if v.Proposal != 0 {
		return -v.Proposal
	}
	return v.Version
}

// ListVersionsInput selects a page of an artifact's history.
type ListVersionsInput struct {
	Target
	Paging
	Before int    `json:"before,omitempty" minimum:"0" doc:"Only those with a lower number."`
	NotBy  string `json:"not_by,omitempty" maxLength:"100" doc:"For versions.list: leave out those that the user with this id published."`
}

// Snapshot is a version with its content listed.
type Snapshot struct {
	artifact.Version
	Manifest *artifact.Manifest `json:"manifest"`
}

// ReadFilesInput names the files to read. The answer is their bytes in this order, with nothing between.
type ReadFilesInput struct {
	VersionInput
	Paths []string `json:"paths"`
}

// DiffInput names the two versions to compare.
type DiffInput struct {
	Target
	From int `json:"from,omitempty" minimum:"0" doc:"The version before to, if unset."`
	To   int `json:"to,omitempty" minimum:"0" doc:"The latest if unset."`
}

// Diff is what changed between two versions.
type Diff struct {
	From  int        `json:"from" doc:"0 when to is the first version."`
	To    int        `json:"to"`
	Files []FileDiff `json:"files"`
}

// FileDiff is what changed in one file.
type FileDiff struct {
	artifact.Change
	Binary bool   `json:"binary"`
	Patch  string `json:"patch" doc:"A unified diff; empty for a binary file."`
}
