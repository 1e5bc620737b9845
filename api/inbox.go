package api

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
