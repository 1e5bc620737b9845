//go:build unix

package admin_test

import (
	"testing"
	"time"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/internal/assert"
	"github.com/offprint-dev/offprint/internal/server"
)

func TestTheAuditLogIsTrimmedOnlyIfAsked(t *testing.T) {
	t.Parallel()
	const year = 365 * 24 * time.Hour
	for retention, erased := range map[time.Duration]int{0: 0, 3 * year: 0, year: 1} {
		l := newLab(t, "", func(c *server.Config) { c.AuditRetention = retention })
		call(l, api.CreateToken, api.CreateTokenInput{})
		assert.Must(l.db.ExecContext(t.Context(), `UPDATE audit SET at = at - $1`, (2 * year).Microseconds()))
		call(l, api.CreateToken, api.CreateTokenInput{})
		done := call(l, api.CollectGarbage, api.CollectInput{})
		if left := call(l, api.ListAudit, api.ListAuditInput{Action: "tokens"}).Items; done.Audit != erased || len(left) != 2-erased {
			t.Errorf("with a retention of %s, %d were erased and %d are left", retention, done.Audit, len(left))
		}
	}
}
