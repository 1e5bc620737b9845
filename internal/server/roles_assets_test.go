package server_test

import (
	"strings"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/artifact"
)

func (rows) Assets() []row {
	file := func(w *world) api.UploadAssetInput {
		return api.UploadAssetInput{Upload: api.Upload{Body: strings.NewReader("text"), Length: 4}, Target: w.target, Name: "a.txt", Size: 4}
	}
	owners := func(w *world) api.AssetInput {
		return api.AssetInput{Target: w.target, Asset: must(w, w.owner, api.UploadAsset, file(w)).ID}
	}
	return []row{
		allow(api.UploadAsset, editors, file),
		allow(api.UploadAsset, commenters, func(w *world) api.UploadAssetInput {
			w.publish("a.md", page("declaring"), func(m *artifact.Manifest) { m.Capabilities.Assets = true })
			return file(w)
		}),
		allow(api.ListAssets, viewers, func(w *world) api.ListAssetsInput { return api.ListAssetsInput{Target: w.target} }),
		allow(api.GetAsset, viewers, owners),
		allow(api.ReadAsset, viewers, owners),
		allow(api.DeleteAsset, editors, owners),
	}
}
