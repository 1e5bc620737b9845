package api

import (
	"time"

	"github.com/offprint-dev/offprint/artifact"
)

// The operations on the caller's own inbox.
var (
	ListInbox = declare[ListInboxInput, List[Notice]](Spec{
		Name: "inbox.list", Summary: "List your notices, the newest first", Access: Guests,
	})
	CountUnread = declare[None, Unread](Spec{
		Name: "inbox.unread", Summary: "Count your unread notices", Access: Guests,
	})
	MarkRead = declare[MarkReadInput, Unread](Spec{
		Name: "inbox.read", Summary: "Mark your notices as read", Access: Guests, Write: true,
	})
)

// NoticeKind says why something is in an inbox.
type NoticeKind string

// The kinds of notice.
const (
	NoticeShare    NoticeKind = "share"
	NoticeRequest  NoticeKind = "access_request"
	NoticeComment  NoticeKind = "comment"
	NoticeReply    NoticeKind = "reply"
	NoticeMention  NoticeKind = "mention"
	NoticeDecision NoticeKind = "decision"
)

// ListInboxInput selects a page of the inbox.
type ListInboxInput struct {
	Paging
	Unread bool `json:"unread,omitempty" doc:"Leave out what has been read."`
}

// Notice is one item of an inbox.
type Notice struct {
	ID       string         `json:"id"`
	Kind     NoticeKind     `json:"kind"`
	Artifact string         `json:"artifact"`
	Title    string         `json:"title"`
	Subject  string         `json:"subject,omitempty" doc:"The thread or decision that it is about."`
	Actor    artifact.Actor `json:"actor"`
	Text     string         `json:"text" doc:"Who did what, as a sentence."`
	URL      string         `json:"url"`
	Read     bool           `json:"read"`
	Created  time.Time      `json:"created_at"`
}

// MarkReadInput names notices. One that is not the caller's is passed over.
type MarkReadInput struct {
	Notices []string `json:"notices,omitempty" maxItems:"1000"`
	All     bool     `json:"all,omitempty"`
}

// Unread counts the notices that have not been read.
type Unread struct {
	Unread int `json:"unread"`
}
