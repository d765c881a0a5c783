package bench

import (
	"bytes"
	"fmt"
	"math"
	"slices"
	"time"
)

// The layout of the plot, in pixels.
const (
	plotWidth, plotHeight   = 720, 500
	plotLeft, plotRight     = 64, 700
	panelHeight, decadesTop = 160, 4 // the scale runs from 1 to 10^decadesTop

	offColour, onColour = "#c2410c", "#1d4ed8"
)

type canvas struct{ bytes.Buffer }

// plot draws the backlog and the submit latency of both runs as SVG.
func plot(off, on *overloadResult) []byte {
	var c canvas
	fmt.Fprintf(&c, `<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" viewBox="0 0 %[1]d %[2]d" `+
		`font-family="sans-serif" font-size="13">`+"\n"+
		`<rect width="%[1]d" height="%[2]d" fill="#ffffff"/>`+"\n", plotWidth, plotHeight)
	for i, key := range [][2]string{{offColour, "ratio 0"}, {onColour, "default ratios"}} {
		x := float64(plotRight - 220 + 100*i)
		c.line(key[0], 2, x, 20, x+20, 20)
		c.text(x+26, 24, "start", key[1])
	}
	c.panel(40, "Backlog: heartbeats sent and not yet answered", &off.unanswered, &on.unanswered)
	c.panel(280, "Submit latency, ms", &off.submitMs, &on.submitMs)
	c.text((plotLeft+plotRight)/2, plotHeight-16, "middle",
		fmt.Sprintf("Seconds since the standard interval fell to %s. Each point is the highest of half a second.", overloadInterval))
	c.WriteString("</svg>\n")
	return c.Bytes()
}

func (c *canvas) panel(top float64, title string, off, on *series) {
	const step, tick = 500 * time.Millisecond, 5 * time.Second
	x := func(at time.Duration) float64 {
		return plotLeft + (plotRight-plotLeft)*float64(at+normalFor)/float64(normalFor+overloadFor)
	}
	y := func(value float64) float64 {
		return top + panelHeight*(1-min(math.Log10(max(value, 1))/decadesTop, 1))
	}
	c.text(plotLeft, top-16, "start", title)
	for decade := range decadesTop + 1 {
		value := math.Pow10(decade)
		c.line("#dddddd", 1, plotLeft, y(value), plotRight, y(value))
		c.text(plotLeft-8, y(value)+4, "end", fmt.Sprint(value))
	}
	for at := time.Duration(0); at <= overloadFor; at += tick {
		c.line("#dddddd", 1, x(at), top, x(at), top+panelHeight+4)
		c.text(x(at), top+panelHeight+20, "middle", fmt.Sprint(at.Seconds()))
	}
	curve := func(colour string, s *series) {
		var xys []float64
		for at := -normalFor; at < overloadFor; at += step {
			xys = append(xys, x(at+step/2), y(slices.Max(s.between(at, at+step))))
		}
		c.line(colour, 2, xys...)
	}
	curve(offColour, off)
	curve(onColour, on)
}

func (c *canvas) line(colour string, width int, xys ...float64) {
	fmt.Fprintf(c, `<path fill="none" stroke="%s" stroke-width="%d" stroke-linejoin="round" d="M`, colour, width)
	for _, n := range xys {
		fmt.Fprintf(c, " %.1f", n)
	}
	c.WriteString("\"/>\n")
}

func (c *canvas) text(x, y float64, anchor, text string) {
	fmt.Fprintf(c, `<text x="%.1f" y="%.1f" text-anchor="%s" fill="#222222">%s</text>`+"\n", x, y, anchor, text)
}
