package server_test

import (
	"strings"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/client"
)

func (rows) Backups() []row {
	// This server is in use, so the furthest that anyone can get is to be told so.
	restore := func(w *world) func() error {
		return func() error {
			_, err := client.Call(w.t.Context(), w.caller, api.Restore, api.RestoreInput{})
			if err != nil && strings.Contains(err.Error(), "already holds artifacts") {
				return nil
			}
			return err
		}
	}
	return []row{
		allow(api.Backup, admin, func(*world) api.None { return api.None{} }),
		{spec: api.Restore.Spec, allowed: admin, prepare: restore},
	}
}
