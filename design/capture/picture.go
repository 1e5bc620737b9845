package capture

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"hash/crc32"

	"github.com/klauspost/compress/zlib"

	"github.com/offprint-dev/offprint/artifact"
)

// margin is how much empty space is kept beside and below the content.
const margin = 16

// picture is rows of red, green and blue bytes. Equal rows may share their memory.
type picture [][]byte

func (p picture) width() int { return len(p[0]) / 3 }

// trim drops the columns on the right and the rows at the bottom that have
// only the last pixel's colour. The origin stays, so content that moves is a change.
func (p picture) trim() picture {
	last := p[len(p)-1]
	empty := bytes.Repeat(last[len(last)-3:], p.width())
	width, height := 0, 0
	for y, row := range p {
		if bytes.Equal(row, empty) {
			continue
		}
		height = y + 1
		for !bytes.Equal(row[3*width:], empty[3*width:]) {
			width++
		}
	}
	trimmed := make(picture, min(height+margin, len(p)))
	for y := range trimmed {
		trimmed[y] = p[y][:3*min(width+margin, p.width())]
	}
	return trimmed
}

func (p picture) digest() (sum artifact.Digest) {
	hash := sha256.New()
	fmt.Fprintf(hash, "%dx%d\n", p.width(), len(p))
	for _, row := range p {
		hash.Write(row)
	}
	hash.Sum(sum[:0])
	return sum
}

// encoder writes PNGs. image/png would try every filter on every row, which
// takes several times as long and gains little on a user interface.
type encoder struct{ compressor *zlib.Writer }

func (e *encoder) encode(p picture) []byte {
	var data bytes.Buffer
	if e.compressor == nil {
		e.compressor, _ = zlib.NewWriterLevel(&data, zlib.BestSpeed) // the level is valid
	}
	e.compressor.Reset(&data)
	line, above := make([]byte, 1+len(p[0])), make([]byte, len(p[0]))
	line[0] = filterUp
	for _, row := range p {
		if clear(line[1:]); !bytes.Equal(row, above) {
			for i, value := range row {
				line[1+i] = value - above[i]
			}
		}
		_, _ = e.compressor.Write(line) // writing to memory cannot fail
		above = row
	}
	_ = e.compressor.Close()

	size := binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint32(nil, uint32(p.width())), uint32(len(p)))
	file := append(make([]byte, 0, data.Len()+64), signature...)
	file = appendChunk(file, "IHDR", append(size, plainRGB...))
	file = appendChunk(file, "IDAT", data.Bytes())
	return appendChunk(file, "IEND", nil)
}

func appendChunk(file []byte, kind string, data []byte) []byte {
	file = binary.BigEndian.AppendUint32(file, uint32(len(data)))
	start := len(file)
	file = append(append(file, kind...), data...)
	return binary.BigEndian.AppendUint32(file, crc32.ChecksumIEEE(file[start:]))
}
