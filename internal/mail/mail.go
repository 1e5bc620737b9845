// Package mail sends plain-text email through the operator's SMTP server.
package mail

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	netmail "net/mail"
	"net/url"
	"strconv"
	"strings"
	"time"

	gomail "github.com/wneessen/go-mail"

	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/internal/site"
)

// PasswordVariable holds the SMTP password, which a command line would show to everyone on the machine.
const PasswordVariable = "OFFPRINT_SMTP_PASSWORD"

// ErrRefused means that the server will never take the message.
var ErrRefused = errors.New("the mail server refused the message")

// Config says where email goes. The zero Config sends none.
type Config struct {
	// URL is smtp://[USER@]HOST[:PORT][?tls=off], or smtps://.
	URL      string
	From     string
	Password string
}

// Sender sends email.
type Sender struct {
	host    string
	from    *netmail.Address
	options []gomail.Option
	// implicitTLS says that TLS comes before SMTP, not inside it.
	implicitTLS bool
}

// NewSender checks a Config, without connecting. For the zero Config it returns nil.
func NewSender(c Config) (*Sender, error) {
	refuse := func(why, hint string) (*Sender, error) {
		return nil, artifact.Errorf(artifact.CodeUsage, "%s", why).WithHint("%s", hint)
	}
	if c.URL == "" && c.From == "" {
		return nil, nil
	}
	u, err := url.Parse(c.URL)
	if err != nil || u.Scheme != "smtp" && u.Scheme != "smtps" || u.Hostname() == "" || u.RawQuery != "" && u.RawQuery != "tls=off" {
		return refuse("--smtp needs a mail server's URL", "Give one such as smtp://USER@mail.example.com:587 or smtps://USER@mail.example.com.")
	}
	s := &Sender{host: u.Hostname(), implicitTLS: u.Scheme == "smtps"}
	if s.from, err = netmail.ParseAddress(c.From); err != nil {
		return refuse("--mail-from needs an email address", `Give one such as "Offprint <offprint@example.com>".`)
	}
	local := site.IsLoopback(strings.ToLower(s.host))
	port, policy := gomail.DefaultPortTLS, gomail.TLSMandatory
	auth := gomail.WithOpportunisticSMTPAuth(gomail.SMTPAuthPlain, gomail.SMTPAuthLogin)
	if s.implicitTLS {
		port = gomail.DefaultPortSSL
	} else if local || u.RawQuery != "" {
		port, policy = gomail.DefaultPort, gomail.NoTLS
	}
	if u.Port() != "" {
		port, _ = strconv.Atoi(u.Port()) // the client checks its range
	}
	s.options = []gomail.Option{gomail.WithPort(port), gomail.WithTLSPolicy(policy), gomail.WithTimeout(30 * time.Second)}
	if s.implicitTLS {
		s.options = append(s.options, gomail.WithSSL())
	}
	if u.User != nil {
		if _, inURL := u.User.Password(); inURL || c.Password == "" {
			return refuse("the SMTP password must come from the environment", "Leave it out of --smtp, and set "+PasswordVariable+".")
		}
		if policy == gomail.NoTLS && !local {
			return refuse("with tls=off the SMTP password would cross the network in the clear", "Leave out the user, or tls=off.")
		}
		s.options = append(s.options, auth, gomail.WithUsername(u.User.Username()), gomail.WithPassword(c.Password))
	}
	if _, err := gomail.NewClient(s.host, s.options...); err != nil {
		return refuse("--smtp: "+err.Error(), "Give the port as a number from 1 to 65535.")
	}
	return s, nil
}

// IsAddress reports whether a name is an email address, and nothing more.
func IsAddress(name string) bool {
	a, err := netmail.ParseAddress(name)
	return err == nil && a.Address == name
}

// Message is an email. Every attempt at one has the same ID, by which a mailbox knows a copy.
type Message struct{ ID, To, Subject, Body string }

// Send hands a message to the server.
func (s *Sender) Send(ctx context.Context, m Message) error {
	msg := gomail.NewMsg(gomail.WithNoDefaultUserAgent())
	if err := errors.Join(msg.From(s.from.String()), msg.To(m.To)); err != nil {
		return fmt.Errorf("%w: %w", ErrRefused, err)
	}
	msg.SetMessageIDWithValue(m.ID + s.from.Address[strings.LastIndex(s.from.Address, "@"):])
	msg.SetGenHeader("Auto-Submitted", "auto-generated")
	msg.Subject(m.Subject)
	msg.SetBodyString(gomail.TypeTextPlain, m.Body)

	ctx, hangUp := context.WithCancel(ctx)
	defer hangUp()
	dial := func(dialing context.Context, network, address string) (net.Conn, error) {
		conn, err := (&net.Dialer{}).DialContext(dialing, network, address)
		if err != nil {
			return nil, err
		}
		// The client heeds ctx only while it dials.
		context.AfterFunc(ctx, func() { conn.Close() })
		if s.implicitTLS {
			return tls.Client(conn, &tls.Config{ServerName: s.host}), nil
		}
		return conn, nil
	}
	client, err := gomail.NewClient(s.host, append([]gomail.Option{gomail.WithDialContextFunc(dial)}, s.options...)...)
	if err != nil {
		return err
	}
	err = client.DialAndSendWithContext(ctx, msg)
	if msg.IsDelivered() {
		return nil // whatever became of the goodbye
	}
	if failure, ok := errors.AsType[*gomail.SendError](err); ok && failure.ErrorCode()/100 == 5 {
		return fmt.Errorf("%w: %w", ErrRefused, err)
	}
	return err
}
