package server_test

import (
	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/artifact"
)

func (rows) Accounts() []row {
	none := func(*world) api.None { return api.None{} }
	someone := func(w *world) api.UserInput {
		_, user := w.signIn("someone", false)
		return api.UserInput{Name: user.Name}
	}
	start := func(w *world) api.StartedLogin {
		return must(w, w.client(""), api.StartLogin, api.StartLoginInput{Client: "test"})
	}
	return []row{
		allow(api.ServerInfo, anyone, none),
		allow(api.WhoAmI, users|link, none),
		allow(api.SignOut, users|link, none),
		allow(api.CreateSignInLink, users, func(*world) api.SignInLinkInput { return api.SignInLinkInput{} }),

		allow(api.CreateToken, users, func(*world) api.CreateTokenInput { return api.CreateTokenInput{} }),
		allow(api.ListTokens, owner|admin, func(w *world) api.ListTokensInput {
			return api.ListTokensInput{User: must(w, w.owner, api.WhoAmI, api.None{}).User.Name}
		}),
		allow(api.RevokeToken, owner|admin, func(w *world) api.TokenInput {
			return api.TokenInput{ID: must(w, w.owner, api.CreateToken, api.CreateTokenInput{}).ID}
		}),

		allow(api.AddUser, admin, func(*world) api.AddUserInput { return api.AddUserInput{Name: artifact.NewID()} }),
		allow(api.ListUsers, admin, func(*world) api.ListUsersInput { return api.ListUsersInput{} }),
		allow(api.DisableUser, admin, someone),
		allow(api.EnableUser, admin, someone),
		allow(api.Transfer, admin, func(w *world) api.TransferInput {
			return api.TransferInput{Artifact: w.target.Artifact, To: someone(w).Name}
		}),

		allow(api.StartLogin, anyone, func(*world) api.StartLoginInput { return api.StartLoginInput{Client: "test"} }),
		allow(api.PollLogin, anyone, func(w *world) api.PollLoginInput { return api.PollLoginInput{DeviceCode: start(w).DeviceCode} }),
		allow(api.GetLogin, users, func(w *world) api.LoginInput { return api.LoginInput{UserCode: start(w).UserCode} }),
		allow(api.AnswerLogin, users, func(w *world) api.AnswerLoginInput {
			return api.AnswerLoginInput{LoginInput: api.LoginInput{UserCode: start(w).UserCode}, Approve: true}
		}),
	}
}
