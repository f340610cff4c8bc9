package domain_test

import (
	"bytes"
	"image"
	"image/gif"
	"image/png"
	"math/rand/v2"
	"testing"

	"github.com/lintel/lintel/contracts/protocol"
	"github.com/lintel/lintel/modules/model/domain"
)

func TestFitSchema(t *testing.T) {
	for in, want := range map[string]string{
		``: `{"properties":{},"type":"object"}`,
		`{"type":"object","properties":{"z":{},"a":{}}}`:                                                                      `{"type":"object","properties":{"z":{},"a":{}}}`,
		`{"type":"object","properties":{"a":{"type":"array"}}}`:                                                               `{"properties":{"a":{"items":{},"type":"array"}},"type":"object"}`,
		`{"$ref":"#/$defs/a","$defs":{"a":{"$ref":"#/$defs/a"}}}`:                                                             `{"$defs":{"a":{"$ref":"#/$defs/a"}},"properties":{},"type":"object"}`,
		`{"oneOf":[{"required":[{}]},{"required":[{}]}]}`:                                                                     `{"properties":{},"type":"object"}`,
		`{"allOf":[{"required":["a"]},{"required":["a","b"]}]}`:                                                               `{"properties":{},"required":["a","b"],"type":"object"}`,
		`{"oneOf":[{"properties":{"k":{"const":1}},"required":["k","a"]},{"properties":{"k":{"const":2}},"required":["k"]}]}`: `{"properties":{"k":{"anyOf":[{"const":1},{"const":2}]}},"required":["k"],"type":"object"}`,
	} {
		if got := string(domain.FitSchema([]byte(in))); got != want {
			t.Errorf("%s became %s", in, got)
		}
	}
}

func TestFitNameKeepsNamesApart(t *testing.T) {
	if a, b, c := domain.FitName("a.b", 64), domain.FitName("a/b", 64), domain.FitName("a_b", 64); a == b || a == c || c != "a_b" {
		t.Error(a, b, c)
	}
}

func TestFitImage(t *testing.T) {
	noise := image.NewRGBA(image.Rect(0, 0, 1200, 1200))
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise.Pix)
	var wide, heavy, moving bytes.Buffer
	_ = png.Encode(&wide, image.NewGray(image.Rect(0, 0, 8000, 2)))
	_ = (&png.Encoder{CompressionLevel: png.NoCompression}).Encode(&heavy, noise)
	_ = gif.Encode(&moving, image.NewGray(image.Rect(0, 0, 9, 9)), nil)
	for _, c := range []struct {
		data   []byte
		format string
		width  int
	}{{wide.Bytes(), "png", 2000}, {heavy.Bytes(), "jpeg", 1200}, {moving.Bytes(), "png", 9}} {
		got, err := domain.FitImage(protocol.Image{MediaType: "image/wrong", Data: c.data})
		size, format, _ := image.DecodeConfig(bytes.NewReader(got.Data))
		if err != nil || format != c.format || got.MediaType != "image/"+format || size.Width != c.width || len(got.Data) > 3_750_000 {
			t.Errorf("got %s, %d wide, of %d bytes, and %v", got.MediaType, size.Width, len(got.Data), err)
		}
	}
	if _, err := domain.FitImage(protocol.Image{Data: []byte("GIF89a\xff\xff\xff\xff\x00\x00\x00")}); err == nil {
		t.Error("an image of four billion pixels is taken")
	}
}
