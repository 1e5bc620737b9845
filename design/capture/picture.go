package capture

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"image"
	"image/draw"
	"image/png"
)

// margin is how much empty space is kept beside and below the content.
const margin = 16

func decode(shot []byte) (*image.RGBA, error) {
	decoded, err := png.Decode(bytes.NewReader(shot))
	if err != nil {
		return nil, err
	}
	if rgba, ok := decoded.(*image.RGBA); ok {
		return rgba, nil
	}
	rgba := image.NewRGBA(decoded.Bounds())
	draw.Draw(rgba, rgba.Rect, decoded, image.Point{}, draw.Src)
	return rgba, nil
}

// trim drops the columns on the right and the rows at the bottom that have
// only the last pixel's colour. The origin stays, so content that moves is a change.
func trim(img *image.RGBA) *image.RGBA {
	size := img.Rect.Size()
	empty := bytes.Repeat(img.Pix[len(img.Pix)-4:], size.X)
	var content image.Point
	for y := range size.Y {
		row := img.Pix[y*img.Stride:][:len(empty)]
		if bytes.Equal(row, empty) {
			continue
		}
		content.Y = y + 1
		for !bytes.Equal(row[4*content.X:], empty[4*content.X:]) {
			content.X++
		}
	}
	return img.SubImage(image.Rect(0, 0, content.X+margin, content.Y+margin)).(*image.RGBA)
}

func (r *Result) setPicture(whole *image.RGBA) error {
	img := trim(whole)
	r.Width, r.Height = img.Rect.Dx(), img.Rect.Dy()
	digest := sha256.New()
	fmt.Fprintf(digest, "%dx%d\n", r.Width, r.Height)
	for y := range r.Height {
		digest.Write(img.Pix[y*img.Stride:][:4*r.Width])
	}
	digest.Sum(r.Pixels[:0])
	var encoded bytes.Buffer
	err := (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(&encoded, img)
	r.PNG = encoded.Bytes()
	return err
}
