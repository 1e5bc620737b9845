package main

import "github.com/offprint-dev/offprint/api"

// maintenance is the area whose work grows with what is stored, or waits for a process, so that it has no target.
const maintenance = "Maintenance"

// newUser is called user$n, and has $token and $user_url. Some rates are a user's own, so each trip has a new one.
func newUser() trip {
	return trip{
		do(api.AddUser, `"name":"user$n"`, "invite_url").cli("user add user$n").keep("user_url=invite_url"),
		do(api.CreateToken, `"user":"user$n"`, "user$n").cli("token create --user user$n").keep("token=token token_id=id"),
	}
}

func sharingTrips() []trip {
	return []trip{append(newUser(),
		do(api.RequestAccess, `$on`, "").cli("share $id --request").as("$token"),
		do(api.GetSharing, `$on`, `"user$n"`).cli("share $page").mcp(`share $url`).wanting(byMCP, "colleague"),
		do(api.Share, `$on,"people":["user$n"]`, `"requests":[]`).cli("share $page --with user$n").mcp(`share $url,"people":["user$n"]`).wanting(byMCP, "$id"),
		do(api.Unshare, `$on,"people":["user$n"]`, `!"user$n"`).cli("share $page --with user$n --remove").mcp(`share $url,"people":["user$n"],"remove":true`),
		do(api.SetHistory, `$on,"open":true`, `"open_history":true`).cli("share $page --history open"),
		do(api.SetHistory, `$on,"open":false`, `"open_history":false`).untimed(),
		do(api.Share, `$on,"link":true`, "link_id").keep("guest_url=link link=link_id").untimed(),
		do(api.OpenLink, `"secret":"$secret"`, "$id").after(linkSecret).cli("show $guest_url").as("$token"),
		do(api.NameGuest, `"name":"Guest $n"`, "Guest $n").as("$guest_url"),
		do(api.Unshare, `$on,"links":["$link"]`, "!$link").untimed(),
	)}
}

func accountTrips() []trip {
	return []trip{{
		do(api.ServerInfo, ``, "api_level"),
		do(api.WhoAmI, ``, `"admin":true`).cli("whoami"),
		do(api.ListUsers, ``, "colleague").cli("user list --limit 100"),
		do(api.ListTokens, ``, `"scope"`).cli("token list --limit 100"),
		do(api.GetQuota, ``, `"bytes"`).cli("quota"),
		do(api.ListAudit, ``, `"action"`).cli("admin audit --limit 100"),
		do(api.ListAudit, `"user":"colleague","action":"runs"`, `"items":[]`).cli("admin audit --user colleague --action runs").also("finding nothing"),
		typing("completion bash", "publisher"),
		typing("designsync completion bash", "designsync"),
	}, append(newUser(),
		do(api.SetQuota, `"user":"user$n","artifacts":7`, `"artifacts":7`).cli("quota set user$n --artifacts 7"),
		do(api.StartLogin, `"client":"bench"`, "user_code").keep("code=user_code device=device_code"),
		do(api.GetLogin, `"user_code":"$code"`, "bench").as("$user_url"),
		do(api.AnswerLogin, `"user_code":"$code","approve":true`, "").as("$user_url"),
		do(api.PollLogin, `"device_code":"$device"`, "user$n").keep("login=approved.token"),
		do(api.SignOut, ``, "").as("$login"),
		do(api.RevokeToken, `"id":"$token_id"`, "$token_id").cli("token revoke $token_id"),
		do(api.ListTokens, `"user":"user$n"`, `"items":[]`).untimed(),
		do(api.DisableUser, `"name":"user$n"`, `"disabled":true`).cli("user disable user$n"),
		do(api.EnableUser, `"name":"user$n"`, `"disabled":false`).cli("user enable user$n"),
	)}
}

func watchingTrips() []trip {
	return []trip{{
		do(api.ListEvents, `$on`, `"seq":1`),
		asking(`watch $url,"since":0,"wait_seconds":0`, `"watching":true`),
		asking(`status`, "$id").cli("watch $page --status"),
		asking(`unwatch $url`, `"stopped":true`),
	}, {
		do(api.AddWebhook, `$on,"url":"$receiver/$n"`, `"secret"`).cli("webhook add $page $receiver/$n").keep("webhook=id"),
		do(api.ListWebhooks, `$on`, "$webhook").cli("webhook list $page"),
		do(api.ListDeliveries, `$on`, `"delivered"`).cli("webhook log $page --limit 100"),
		do(api.RemoveWebhook, `$on,"webhook":"$webhook"`, "").cli("webhook remove $page $webhook"),
		do(api.ListWebhooks, `$on`, "!$webhook").untimed(),
	}}
}

func workflowTrips() []trip {
	const run, lease = `"run":"$run"`, `"run":"$run","lease":$lease`
	leasing := do(api.LeaseRun, `"worker":"bench"`, "$run").keep("lease=run.lease")
	return []trip{{
		do(api.SubmitRun, `$script`, api.RunPrefix).cli("workflow run $workflow --remote --yes").keep("run=[id,run_id].0"),
		do(api.ListRuns, ``, "$run").cli("workflow list"),
		leasing,
		do(api.GetRunSpec, run, `"source"`),
		do(api.HeartbeatRun, lease, `"stop":false`),
		do(api.AppendRun, lease+`,"lines_at":0,"events_at":1,"events":[{"type":"log","text":"Halfway"}]`, `"stop":false`).with("{\"line\":1}\n"),
		do(api.GetRunProgress, run, "Halfway").cli("workflow logs $run"),
		do(api.GetRunJournal, run, `"line":1`),
		do(api.ReleaseRun, lease, ""),
		do(api.StopRun, run, `"stopped"`).cli("workflow stop $run"),
		do(api.ResumeRun, run, "$run").cli("workflow run --resume $run --remote --yes"),
		leasing.untimed(),
		do(api.FinishRun, lease+`,"status":"completed","outcome":{}`, `"completed"`),
		do(api.GetRun, run, `"completed"`).cli("workflow status $run"),
		do(api.DeleteRun, run, "").cli("workflow delete $run --yes"),
		do(api.ListRuns, `"limit":1`, "!$run").untimed(),
	}, {
		typing("workflow config set agent.command cat", "cat"),
		typing("workflow config add allow bench", ":bench"),
		typing("workflow config", "cat"),
		typing("workflow run $workflow --yes", "async_launched").mcp(`workflow_run "file_path":"$workflow"`).keep("run=run_id"),
		typing("workflow status $run --wait", `"completed"`).untimed(),
		typing("workflow status $run", `"completed"`).mcp(`workflow_status "run_id":"$run"`).also("of a local run"),
		typing("workflow transcript $run 1", "Hello"),
		typing("workflow config remove allow bench", "!:bench"),
		typing("workflow config unset agent.command", `!"cat"`),
	}}
}

func pluginTrips() []trip {
	const task, name = `$on,"subjectKey":"task $n"`, `"name":"` + helperPlugin + `"`
	const helper = `"plugin":"` + helperPlugin + `"`
	return []trip{{
		do(api.ListPlugins, ``, helperPlugin).cli("plugin list"),
		do(api.GetPlugin, name, `"healthy"`).cli("plugin show " + helperPlugin),
		do(api.PluginLogs, name, `"source"`).cli("plugin logs " + helperPlugin),
		do(api.ConfigurePlugin, helper+`,"values":{"motto":"m$n"}`, "m$n").cli("plugin config " + helperPlugin + " motto=m$n"),
		do(api.GetPluginSettings, helper, "m$n").cli("plugin config " + helperPlugin),
		do(api.GetConfig, ``, "m$n"),
		do(api.RunPluginAction, helper+`,"action":"test"`, "Tested").cli("plugin action " + helperPlugin + " test"),
		typing("plugin test "+helperPlugin, "Tested"),
		do(api.ListPluginTools, ``, `"echo"`),
		do(api.CallPluginTool, helper+`,"tool":"echo"`, "Echo").mcp(helperPlugin + `__echo`),
		do(api.ListPluginWorkflows, ``, "bench.js"),
		do(api.CallPanelRoute, `$on,`+helper+`,"method":"POST","path":"state"`, "Routed"),
		do(api.ListOutputs, `$on`, `"note"`),
		do(api.ProduceOutput, `$on,"output":"note","request":"r$n"`, `"r$n"`).cli("export $page --as note --request r$n -o $n.txt"),
		do(api.DescribeServer, ``, `"shared"`),
		typing("plugin schema", `"properties"`),
	}, {
		do(api.SetStored, `"key":"k$n","value":"v$n"`, `"revision"`),
		do(api.GetStored, `"key":"k$n"`, "v$n"),
		do(api.ListStored, ``, `"value"`),
		do(api.DeleteStored, `"key":"k$n"`, ""),
		do(api.ListStored, `"prefix":"k$n"`, `!"k$n"`).untimed(),
	}, {
		do(api.SendMessage, `$on,"text":"Noted $n","key":"$n"`, "Noted $n").keep("thread=thread"),
		do(api.FindSent, `$on,"key":"$n"`, "$thread"),
		do(api.ReadMessages, `$on,"thread":"$thread"`, "Noted $n"),
		do(api.ListParticipants, `$on,"thread":"$thread"`, helperPlugin),
		do(api.ListMembers, `$on`, "colleague"),
		do(api.Subscribe, `$on,"thread":"$thread"`, ""),
		do(api.ListSubscriptions, `$on`, "$thread"),
		do(api.Unsubscribe, `$on,"thread":"$thread"`, ""),
		do(api.ListSubscriptions, `$on`, "!$thread").untimed(),
	}, {
		do(api.BindTasks, `$on,`+helper, "").cli("tasks bind $page " + helperPlugin),
		do(api.CreateTask, task+`,"title":"Task $n"`, "Task $n"),
		do(api.UpdateTask, task+`,"if_revision":1,"status":"done"`, `"done"`),
		do(api.GetTask, task, `"done"`),
		do(api.RevokeTasks, `$on`, "").cli("tasks revoke $page"),
		do(api.ListTasks, `$on`, `"controller":""`).cli("tasks $page --limit 100"),
	}}
}

func maintenanceTrips() []trip {
	const name = `"name":"` + sparePlugin + `"`
	return []trip{{
		do(api.CheckStorage, ``, `"ok":true`).cli("admin check"),
		do(api.CollectGarbage, ``, `"packs"`).cli("admin gc"),
		do(api.Backup, ``, crowdedPage).cli("admin backup $n.backup").wanting(byCommand, "$n.backup"),
		do(api.KeepVersions, `$on,"keep":1000000`, `"keep":1000000`).cli("keep $page 1000000"),
		do(api.KeepVersions, `$on,"keep":0`, `"keep":0`).untimed(),
		do(api.Publish, `$on,"force":true,$manifest`, `"updated"`).with("$source").after(newPage).keep("version=version").untimed(),
		do(api.PurgeVersion, `$on,"version":$version`, `"version":$version`).after(publishPage).cli("delete $page --version $version --purge --yes"),
		newArtifact().untimed(),
		do(api.Purge, `"artifact":"$made"`, "").cli("delete $made --purge --yes"),
		do(api.ListArtifacts, `"limit":2`, "!$made").untimed(),
	}, {
		do(api.InstallPlugin, ``, `"installed"`).with("$archive").cli("plugin install $spare"),
		do(api.EnablePlugin, name, `"healthy"`).cli("plugin enable " + sparePlugin),
		do(api.DisablePlugin, name, `"disabled"`).cli("plugin disable " + sparePlugin),
		do(api.UninstallPlugin, name, sparePlugin).cli("plugin uninstall " + sparePlugin + " --yes"),
		typing("plugin new $n.plugin --js --id new", `"steps"`),
	}}
}
