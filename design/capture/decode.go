package capture

import (
	"bytes"
	"encoding/binary"
	"image/png"
	"io"
	"slices"

	"github.com/klauspost/compress/flate"
)

// Parts of the PNG format.
const (
	signature = "\x89PNG\r\n\x1a\n"
	// plainRGB ends the header of an image with 8 bits a colour, no alpha and no interlacing.
	plainRGB   = "\x08\x02\x00\x00\x00"
	filterUp   = 2
	zlibHeader = 2
)

// block is how many bytes of a row are skipped at once if none has changed.
const block = 128

// decode reads a screenshot.
func decode(shot []byte) (picture, error) {
	if rows := decodeQuickly(shot); rows != nil {
		return rows, nil
	}
	img, err := png.Decode(bytes.NewReader(shot))
	if err != nil {
		return nil, err
	}
	rows := make(picture, img.Bounds().Dy())
	for y := range rows {
		for x := range img.Bounds().Dx() {
			r, g, b, _ := img.At(x, y).RGBA()
			rows[y] = append(rows[y], byte(r>>8), byte(g>>8), byte(b>>8))
		}
	}
	return rows, nil
}

// decodeQuickly reads the one kind of PNG that Chromium writes when asked for
// speed, and returns nil for any other: 8-bit RGB, with each row stored as its
// difference from the row above. Most rows have none, and so cost next to
// nothing, where image/png would take a fifth of a story's time.
func decodeQuickly(shot []byte) picture {
	rest, ok := bytes.CutPrefix(shot, []byte(signature+"\x00\x00\x00\x0dIHDR"))
	if !ok || len(rest) < 17 || string(rest[8:13]) != plainRGB {
		return nil
	}
	width, height := binary.BigEndian.Uint32(rest), binary.BigEndian.Uint32(rest[4:])
	data := bytes.NewBuffer(make([]byte, 0, len(shot)))
	for rest = rest[17:]; len(rest) >= 12; {
		size := int(binary.BigEndian.Uint32(rest))
		if size > len(rest)-12 {
			return nil
		}
		if string(rest[4:8]) == "IDAT" {
			data.Write(rest[8 : 8+size])
		}
		rest = rest[12+size:]
	}
	data.Next(zlibHeader)

	stream := flate.NewReader(data)
	rows := make(picture, height)
	zero, line := make([]byte, 3*width), make([]byte, 1+3*width)
	row := zero
	for y := range rows {
		if _, err := io.ReadFull(stream, line); err != nil || line[0] != filterUp {
			return nil
		}
		if delta := line[1:]; !bytes.Equal(delta, zero) {
			row = slices.Clone(row)
			for x := 0; x < len(delta); x += block {
				if part := delta[x:min(x+block, len(delta))]; !bytes.Equal(part, zero[:len(part)]) {
					for i, d := range part {
						row[x+i] += d
					}
				}
			}
		}
		rows[y] = row
	}
	return rows
}
