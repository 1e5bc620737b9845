package api

import "time"

// The operations by which a command gets a token: it asks, a person approves in any browser, and it collects.
var (
	StartLogin = declare[StartLoginInput, StartedLogin](Spec{
		Name: "login.start", Summary: "Ask for a token that a person will approve in a browser", Access: Anyone, Write: true,
	})
	PollLogin = declare[PollLoginInput, LoginState](Spec{
		Name: "login.poll", Summary: "Collect the token, once, if it has been approved", Access: Anyone, Write: true,
	})
	GetLogin = declare[LoginInput, LoginRequest](Spec{
		Name: "login.get", Summary: "Describe what asks for a token", Access: Browser, Manage: true,
	})
	AnswerLogin = declare[AnswerLoginInput, None](Spec{
		Name: "login.answer", Summary: "Approve or deny a request for a token", Access: Browser, Write: true, Manage: true,
	})
)

// DevicePath is the viewer's screen for approving a login. Its query takes code.
const DevicePath = "/device"

// StartLoginInput is what the asker says of itself.
type StartLoginInput struct {
	Client string `json:"client" minLength:"1" maxLength:"100" doc:"The program and its machine. It becomes the token's label."`
	Agent  bool   `json:"agent,omitempty" doc:"The token is for an agent."`
}

// StartedLogin is a request that waits for a person.
type StartedLogin struct {
	DeviceCode string `json:"device_code" doc:"The secret that collects the token."`
	UserCode   string `json:"user_code" doc:"For the person to compare with the one in their browser."`
	URL        string `json:"verification_url"`
	Lifetime   int    `json:"expires_in" doc:"Seconds."`
	Interval   int    `json:"interval" doc:"Seconds between polls."`
}

// PollLoginInput names a request by its secret.
type PollLoginInput struct {
	DeviceCode string `json:"device_code" maxLength:"100"`
}

// LoginState has a token once the request is approved. One that was denied or has expired is an error.
type LoginState struct {
	Approved *NewToken `json:"approved,omitempty"`
}

// LoginInput names a request by the code that its person sees.
type LoginInput struct {
	UserCode string `json:"user_code" maxLength:"100"`
}

// LoginRequest is what a person is asked to approve.
type LoginRequest struct {
	StartLoginInput
	UserCode string    `json:"user_code"`
	Created  time.Time `json:"created_at"`
}

// AnswerLoginInput is a person's answer.
type AnswerLoginInput struct {
	LoginInput
	Approve bool `json:"approve"`
}
