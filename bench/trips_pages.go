package main

import "github.com/offprint-dev/offprint/api"

// areas is all that the operations suite times.
func areas() []area {
	return []area{
		{"Artifacts", artifactTrips()}, {"Versions", versionTrips()}, {"Editing", editingTrips()}, {"Comments", commentTrips()},
		{"Data and decisions", dataTrips()}, {"Assets", assetTrips()}, {"Sharing", sharingTrips()}, {"Accounts", accountTrips()},
		{"Watching and webhooks", watchingTrips()}, {"Design projects", designTrips()}, {"Workflows", workflowTrips()},
		{"Plugins", pluginTrips()}, {maintenance, maintenanceTrips()},
	}
}

// newArtifact keeps its id as $made.
func newArtifact() step {
	return do(api.Publish, `"key":"$n",$manifest`, `"created"`).with("$source").after(newPage).keep("made=id")
}

func artifactTrips() []trip {
	return []trip{{
		do(api.GetArtifact, `$on`, "$id").cli("show $page"),
		typing("show $name", "$id").also("by name"),
		do(api.ListArtifacts, ``, `"Page `).cli("list --limit 100").mcp(`list`),
		do(api.ListArtifacts, `"query":"absent"`, `"items":[]`).cli("list --search absent").mcp(`list "search":"absent"`).also("finding nothing"),
		do(api.CreateSignInLink, `$on`, "code=").cli("open $page --no-browser"),
	}, {
		newArtifact().cli("publish $file").mcp(`publish "file_path":"$file","watch":false`).also("the first"),
		do(api.DeleteArtifact, `"artifact":"$made"`, "").cli("delete $made --yes"),
		do(api.ListDeleted, ``, "$made").cli("list --deleted --limit 100"),
		do(api.Undelete, `"artifact":"$made"`, "$made").cli("undelete $made"),
		do(api.Transfer, `"artifact":"$made","to":"colleague"`, "$made").cli("transfer $made --to colleague"),
	}}
}

func versionTrips() []trip {
	return []trip{{
		do(api.Publish, `$on,"force":true,$manifest`, `"updated"`).with("$source").after(editPage).keep("version=version").
			cli("publish $page").mcp(`publish "file_path":"$page"`).also("an edit"),
		do(api.DiffVersions, `$on`, "+A new opening").cli("diff $page").mcp(`diff $url`),
		do(api.ListVersions, `$on`, `"Report"`).cli("versions $page --limit 100"),
		do(api.GetVersion, `$on`, crowdedPage),
		do(api.ReadFiles, `$on,"paths":["`+crowdedPage+`"]`, "# Report").mcp(`read $url`),
		do(api.PinVersion, `$on,"version":$version`, `"pinned":true`).cli("pin $page $version"),
		do(api.UnpinVersion, `$on,"version":$version`, `!"pinned":true`).cli("unpin $page $version"),
		do(api.GetRetention, `$on`, `"keep":0`).cli("keep $page"),
		do(api.Rollback, `$on,"version":2`, `"updated"`).cli("rollback $page 2"),
	}}
}

func editingTrips() []trip {
	return []trip{{
		do(api.ReplaceText, `$on,"old":"# Report","new":"# Summary"`, `"updated"`).after(publishPage).
			cli("edit $page --replace Report --with Summary").mcp(`live_edit $url,"old":"# Report","new":"# Summary"`),
		typing("pull $page .", `"written":["`+crowdedPage).mcp(`pull $url,"dir":"$dir"`),
		do(api.Editing, `$on`, `"items"`),
		do(api.OpenText, `$on`, "# Summary").keep("base=version"),
		do(api.PreviewText, `$on`, `"draft"`).with("$source"),
		do(api.SaveText, `$on,"base":$base`, "# Report").with("$source"),
	}}
}

func commentTrips() []trip {
	const thread = `$on,"thread":"$thread"`
	list := do(api.ListThreads, `$on`, " of part ").cli("comments $page --limit 100").mcp(`comments $url`)
	return []trip{{
		list.after(publishPage).also("after a new version"),
		list,
		do(api.LocatePage, `$on,"path":""`, crowdedPage),
		do(api.AddComment, `$on,"text":"Why?","anchor":{"quote":"$quote"}`, "$quote").cli("comment $page Why? --quote $quote").keep("thread=thread"),
		do(api.Reply, thread+`,"text":"Done"`, "$thread").cli("reply $page $thread Done").mcp(`reply $url,"thread":"$thread","text":"Done"`),
		do(api.EditComment, thread+`,"text":"Mended"`, "Mended").cli("edit-comment $page $thread Mended"),
		do(api.GetThread, thread, "Mended").mcp(`comments $url,"thread":"$thread"`),
		do(api.GetThreadWithRoles, thread, `"owner"`),
		do(api.ResolveThread, thread, `"resolved":true`).cli("resolve $page $thread").mcp(`resolve $url,"thread":"$thread"`),
		do(api.ReopenThread, thread, `"resolved":false`).cli("reopen $page $thread"),
		do(api.DeleteComment, thread, "").cli("delete-comment $page $thread"),
		do(api.GetThread, thread, "!Mended").untimed(),
	}, {
		// An artifact's id is as good as any for a new thread.
		newArtifact().untimed(),
		do(api.ImportThreads, `$on,"threads":[{"thread":"$made","url":"","number":1,"seq":1,"version":1,"resolved":false,"outdated":false,`+
			`"file":"","line":0,"quote":"","anchor":{},"messages":[{"id":"$made","author":"A guest","author_id":"","text":"Fine","created_at":"2020-01-01T00:00:00Z"}]}]`, `"imported":1`),
	}, {
		do(api.ListInbox, ``, "colleague").cli("inbox --limit 100").keep("notice=items.0.id"),
		do(api.CountUnread, ``, `"unread"`),
		do(api.MarkRead, `"notices":["$notice"]`, `"unread"`).cli("inbox --limit 1 --mark-read").wanting(byCommand, "$notice"),
	}}
}

func dataTrips() []trip {
	const document, tool = `$on,"collection":"votes","id":"z$n"`, `$url,"collection":"votes"`
	return []trip{{
		do(api.SetDocument, document+`,"data":{"choice":"red"}`, `"revision"`).cli(`db set $page votes z$n {"choice":"red"}`).mcp(`write_db ` + tool + `,"id":"z$n","data":{"choice":"red"}`),
		do(api.GetDocument, document, "red").cli("db get $page votes z$n").mcp(`read_db ` + tool + `,"id":"z$n"`),
		do(api.ListDocuments, `$on,"collection":"votes"`, "blue").cli("db list $page votes --limit 100").mcp(`read_db ` + tool),
		do(api.ListDocuments, `$on,"collection":"votes","where":{"choice":"red"}`, "z$n").cli("db list $page votes --where choice=red").
			mcp(`read_db ` + tool + `,"where":{"choice":"red"}`).also("finding the last"),
		typing("db export $page votes --where choice=red", "z$n"),
		do(api.ListCollections, `$on`, "votes").cli("db collections $page"),
		do(api.DeleteDocument, document, "").cli("db delete $page votes z$n").mcp(`write_db ` + tool + `,"id":"z$n","delete":true`),
		do(api.ListDocuments, `$on,"collection":"votes","ids":["z$n"]`, `"items":[]`).untimed(),
	}, {
		do(api.GetPageData, `$on`, `"days"`).after(publishPage).cli("data $page").mcp(`read_page_data $url`),
		do(api.ListDecisions, `$on`, `"open"`).cli("decisions $page").mcp(`read_decisions $url`).keep("version=version"),
		do(api.CreateSignInLink, ``, "code=").keep("owner_url=url").untimed(),
		do(api.ResolveDecision, `$on,"decision":"ship","version":$version,"choices":["yes"]`, `"resolved"`).as("$owner_url"),
		do(api.ReopenDecision, `$on,"decision":"ship"`, `"open"`).cli("decisions $page --reopen ship"),
	}}
}

func assetTrips() []trip {
	return []trip{{
		do(api.UploadAsset, `$on,"name":"note.md","size":$size`, "note.md").with("$source").after(newPage).keep("asset=id").
			cli("asset upload $page $file").mcp(`upload_asset $url,"file_path":"$file"`),
		do(api.ListAssets, `$on`, "$asset").cli("asset list $page --limit 100").mcp(`list_assets $url`),
		do(api.GetAsset, `$on,"asset":"$asset"`, "note.md"),
		do(api.ReadAsset, `$on,"asset":"$asset"`, "Page $n").mcp(`read_asset $url,"id":"$asset"`).cli("asset get $page $asset $dir/$n/got").wanting(byCommand, "got/note.md"),
		do(api.DeleteAsset, `$on,"asset":"$asset"`, "").cli("asset delete $page $asset --yes").mcp(`delete_asset $url,"id":"$asset"`),
		do(api.ListAssets, `$on,"limit":1`, "!$asset").untimed(),
	}}
}

func designTrips() []trip {
	const subjects = `$at,"subjects":[{"id":"part-0--$n","before":{},"after":{}}]`
	return []trip{{
		do(api.Publish, `$at,"kind":"design","propose":true,"force":true,$manifest`, `"proposed"`).with("$source").after(newProposal).keep("proposal=proposal").also("a proposal"),
		do(api.ListProposals, `$at`, `"proposal":$proposal`),
		do(api.SetGrades, subjects+`,"accept":true`, `"accepted":true`),
		do(api.FindGrades, subjects, `"accepted":true`),
		do(api.GetReview, `$at,"proposal":$proposal`, `"accepted":true`),
		do(api.ListSyncs, `$at`, `"main"`),
		asking(`design_component "url":"$project","query":"Part0"`, "Part0"),
	}, {
		typing("designsync init", "config.json").after(newRepo),
		typing("designsync create $n", `"design"`),
		typing("designsync import $project", "$project"),
		typing("designsync consent", `"consent":true`),
		typing("designsync status", "$project"),
		typing("designsync revoke", `"consent":false`),
		typing("designsync export $project kit", `"files"`),
		typing("designsync whoami", `"admin":true`),
	}}
}
