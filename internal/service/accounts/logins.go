package accounts

import (
	"context"
	"crypto/rand"
	"maps"
	"strings"
	"sync"
	"time"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/internal/service"
)

const (
	loginLifetime = 10 * time.Minute
	// codeLetters spell no words, and none is easily taken for another.
	codeLetters = "BCDFGHJKLMNPQRST"
	codeLength  = 8
)

// logins holds the device flow's requests. They live for minutes and anyone can
// make one, so they stay in memory, where their rate and lifetime bound their number.
type logins struct {
	handlers
	starts, polls, guesses *service.Limiter

	mu      sync.Mutex
	waiting map[string]*login // by user code
}

type login struct {
	api.LoginRequest
	secret   artifact.Digest
	answered bool
	// approver is the credential of the person who said yes.
	approver string
}

func (r *login) expired() bool { return time.Since(r.Created) > loginLifetime }

func newLogins(h handlers) *logins {
	return &logins{
		handlers: h, waiting: map[string]*login{},
		starts:  service.NewLimiter("new logins", 10, 200),
		polls:   service.NewLimiter("polls for one login", 2, 20),
		guesses: service.NewLimiter("login codes tried", 0.5, 30),
	}
}

func newUserCode() string {
	code := make([]byte, codeLength)
	_, _ = rand.Read(code) // it never fails
	for i, b := range code {
		code[i] = codeLetters[int(b)%len(codeLetters)]
	}
	return tidyCode(string(code))
}

// tidyCode spells a code as it is shown, however it was typed.
func tidyCode(typed string) string {
	code := strings.Join(strings.FieldsFunc(strings.ToUpper(typed), func(r rune) bool { return r < 'A' || r > 'Z' }), "")
	if len(code) != codeLength {
		return ""
	}
	return code[:codeLength/2] + "-" + code[codeLength/2:]
}

func (l *logins) start(_ context.Context, call service.Call, in api.StartLoginInput) (api.StartedLogin, error) {
	if err := l.starts.Allow(""); err != nil {
		return api.StartedLogin{}, err
	}
	in.Client, in.Agent = artifact.CleanTitle(in.Client), in.Agent || call.Actor.Agent
	l.mu.Lock()
	defer l.mu.Unlock()
	maps.DeleteFunc(l.waiting, func(_ string, r *login) bool { return r.expired() })
	code := newUserCode()
	for l.waiting[code] != nil {
		code = newUserCode()
	}
	secret := code + "." + rand.Text()
	l.waiting[code] = &login{
		LoginRequest: api.LoginRequest{StartLoginInput: in, UserCode: code, Created: time.Now()},
		secret:       artifact.Sum([]byte(secret)),
	}
	return api.StartedLogin{
		DeviceCode: secret, UserCode: code, URL: l.Site.URL(api.DevicePath + "?code=" + code),
		Lifetime: int(loginLifetime.Seconds()), Interval: 1,
	}, nil
}

// poll makes the token only now, so that an approval which no one collects leaves none.
func (l *logins) poll(ctx context.Context, _ service.Call, in api.PollLoginInput) (api.LoginState, error) {
	r, err := l.collect(in.DeviceCode)
	if err != nil || !r.answered {
		return api.LoginState{}, err
	}
	if r.approver == "" {
		return api.LoginState{}, artifact.Errorf(artifact.CodeForbidden, "the login was denied in the browser")
	}
	approver, err := l.Credential(ctx, r.approver)
	if err != nil {
		return api.LoginState{}, err
	}
	token, err := l.createToken(ctx, service.Call{Actor: approver}, api.CreateTokenInput{Label: r.Client, Agent: r.Agent})
	return api.LoginState{Approved: &token}, err
}

// collect returns a request, and forgets it if it has been answered.
func (l *logins) collect(secret string) (login, error) {
	code, _, _ := strings.Cut(secret, ".")
	l.mu.Lock()
	defer l.mu.Unlock()
	r := l.waiting[code]
	if r == nil || r.expired() || r.secret != artifact.Sum([]byte(secret)) {
		return login{}, artifact.Errorf(artifact.CodeUnauthorized, "the login expired before it was approved").
			WithHint("Log in again, and approve it within %g minutes.", loginLifetime.Minutes())
	}
	if r.answered {
		delete(l.waiting, code)
		return *r, nil
	}
	return *r, l.polls.Allow(code)
}

// open runs fn on the unanswered request that a person names.
func (l *logins) open(actor artifact.Actor, code string, fn func(*login)) error {
	if err := l.guesses.Allow(actor.User.ID); err != nil {
		return err
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	r := l.waiting[tidyCode(code)]
	if r == nil || r.expired() || r.answered {
		return artifact.Errorf(artifact.CodeNotFound, "no login is waiting with that code").
			WithHint("It may be mistyped, answered already, or more than %g minutes old.", loginLifetime.Minutes())
	}
	fn(r)
	return nil
}

func (l *logins) get(_ context.Context, call service.Call, in api.LoginInput) (request api.LoginRequest, err error) {
	err = l.open(call.Actor, in.UserCode, func(r *login) { request = r.LoginRequest })
	return request, err
}

func (l *logins) answer(_ context.Context, call service.Call, in api.AnswerLoginInput) (api.None, error) {
	return api.None{}, l.open(call.Actor, in.UserCode, func(r *login) {
		if r.answered = true; in.Approve {
			r.approver = call.Actor.Credential
		}
	})
}
