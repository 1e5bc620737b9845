package server

import (
	"github.com/offprint-dev/offprint/internal/mail"
	"github.com/offprint-dev/offprint/internal/service"
	"github.com/offprint-dev/offprint/internal/service/accounts"
	"github.com/offprint-dev/offprint/internal/service/admin"
	"github.com/offprint-dev/offprint/internal/service/artifacts"
	"github.com/offprint-dev/offprint/internal/service/comments"
	"github.com/offprint-dev/offprint/internal/service/decisions"
	"github.com/offprint-dev/offprint/internal/service/documents"
	"github.com/offprint-dev/offprint/internal/service/edits"
	"github.com/offprint-dev/offprint/internal/service/inbox"
	"github.com/offprint-dev/offprint/internal/service/projects"
	"github.com/offprint-dev/offprint/internal/service/sharing"
	"github.com/offprint-dev/offprint/internal/service/uploads"
	"github.com/offprint-dev/offprint/internal/service/webhooks"
)

// register gives every operation its handler.
func register(core *service.Core) {
	accounts.Register(core)
	admin.Register(core)
	artifacts.Register(core)
	comments.Register(core)
	decisions.Register(core)
	documents.Register(core)
	edits.Register(core)
	projects.Register(core)
	sharing.Register(core)
	uploads.Register(core)
}

// registerOutgoing adds the areas that reach out to other servers.
func registerOutgoing(core *service.Core, config Config) error {
	sender, err := mail.NewSender(config.Mail)
	if err != nil {
		return err
	}
	inbox.Register(core, sender)
	webhooks.Register(core, config.AllowPrivateWebhooks)
	return nil
}
