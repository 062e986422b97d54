// How the blocks of layout.py look. The language is Typst: https://typst.app/docs
#let report = json(bytes(sys.inputs.report))
#let colour(role) = rgb(report.colours.at(role))
#let rule = 0.5pt + colour("rule")
#let muted = text.with(fill: colour("muted"))
#let small = muted.with(size: 6.8pt)
#let bold = text.with(weight: "bold")
#let styles = (
  body: text, strong: bold, muted: muted, small: small, title: bold.with(size: 1.8em),
  headline: bold.with(size: 1.6em), lead: text.with(size: 1.35em),
)

#set document(title: report.title)
#set page(paper: "a4", margin: (x: 17mm, top: 15mm, bottom: 20mm), footer-descent: 8pt)
#set text(font: "DejaVu Sans", size: 8pt, fill: colour("text"), ligatures: false)
#set text(lang: report.language)
#set text(top-edge: 0.95em, bottom-edge: -0.3em, overhang: false)
#set par(leading: 0.1em, spacing: 0.38em)
#set list(spacing: 0.25em)
#show heading: it => block(above: 0.8em, below: 0.3em, sticky: true, it.body)
// Of Typst's own size for a heading, which is 1.4 em.
#show heading: set text(size: 0.86em, fill: colour("accent"))

// Made once: compiling them for each text took half of a report's time.
#let line-end = regex("\r\n?")
#let control = regex("[\p{Cc}--\n]")
#let unit = regex("\d (%|dB|kHz|ms\b)")
#let twenty-letters = regex("([^\s\pM]\pM*){20}")
// Not by show rules, which fail after some hundreds of matches in one text.
#let prose(words) = (
  words.replace(line-end, "\n").replace(control, " ")
    .replace(unit, found => found.text.replace(" ", "\u{a0}"))
    // A long run without spaces may break after every twenty letters.
    .replace(twenty-letters, run => run.text + "\t").split("\t").join(h(0.01pt))
)

#let pen(role, width: 1.1pt) = stroke(
  paint: colour(role), thickness: width, join: "round",
  dash: report.dashes.at(role, default: ()).map(length => length * width),
)
#let joined(points, ..style) = place(
  curve(curve.move(points.first()), ..points.slice(1).map(curve.line), ..style),
)
#let drawn((role, strokes)) = for points in strokes {
  joined(points.map(point => point.map(at => at * 2.5pt)), stroke: pen(role, width: 0.9pt))
}

// A chart's points are shares of its frame, from the bottom left corner.
#let frame(chart) = box(width: 100%, height: 100%, {
  let at((x, y)) = (x * 100%, (1 - y) * 100%)
  let centred(x, dy, words) = place(center, dx: (x - 0.5) * 100%, dy: dy, words)
  for (x, words) in chart.x.panels { centred(x, -9pt, words) }
  for (x, words) in chart.x.ticks {
    joined(((x, 0), (x, 1)).map(at), stroke: rule) + centred(x, 100% + 2pt, words)
  }
  for (y, words) in chart.y.ticks {
    joined(((0, y), (1, y)).map(at), stroke: rule)
    place(right, dx: -100% - 3pt, dy: (1 - y) * 100% - 4pt, words)
  }
  place(rect(width: 100%, height: 100%, stroke: 0.5pt + colour("muted")))
  for (role, points) in chart.areas {
    joined(points.map(at), fill: colour(role).transparentize(87%))
  }
  for (role, points) in chart.lines.rev() { joined(points.map(at), stroke: pen(role)) }
  for (symbol, (x, y)) in chart.marks { place(dx: x * 100%, dy: (1 - y) * 100%, drawn(symbol)) }
})
#let plot(chart) = {
  let above = if chart.x.panels.len() > 1 { 20pt } else { 12pt }
  muted(size: 6.5pt, grid(
    columns: (9pt, 17pt, 1fr, 9pt), rows: (above, chart.height * 1pt - above - 20pt, 20pt),
    none, none, bold(size: 7.5pt, fill: colour(chart.colour), chart.title), none,
    align(horizon, rotate(-90deg, reflow: true, chart.y.label)), none, frame(chart), none,
    none, none, align(center + bottom, chart.x.label),
  ))
}
#let key((roles, symbols)) = pad(left: 26pt, y: 1.5pt, small({
  let entry(sign, words) = [#box[#sign #lower(words)] #h(5pt)]
  for (role, words) in roles {
    entry(box(line(length: 14pt, stroke: pen(role)), baseline: -2pt), words)
  }
  for (words, each) in symbols {
    let half = 4pt * each.len()
    entry(box(width: 2 * half, place(dx: half, dy: -2.3pt, each.map(drawn).join())), words)
  }
}))

#let numbers((rows, labels, changes_in, groups)) = {
  let count = rows.first().len() - labels
  let each = calc.quo(count, calc.max(groups.len(), 1))
  let titles = groups.map(((role, title)) => {
    table.cell(colspan: each, bold(fill: colour(role), title))
  })
  let first = if groups == () { 0 } else { 1 }
  let cell(x, words) = if x < labels { words } else if groups != () {
    text(fill: colour(groups.at(calc.quo(x - labels, each)).first()), words)
  } else if changes_in != none and "(" in words {
    let (value, change) = words.split(" ")
    [#value~#text(size: 0.85em, fill: colour(changes_in), change)]
  } else { words }
  set text(size: 0.88em) if groups != ()
  table(
    columns: (auto,) * labels + (1fr,) * count,
    align: (x, y) => if x < labels { left } else { center },
    inset: (x, y) => (y: 1.1pt, left: 0pt, right: if x < labels { 6pt } else { 0pt }),
    stroke: (x, y) => (
      top: if y > first and rows.at(y - first).first() != "" { rule },
      left: if x == labels + each { rule },
    ),
    table.header(..(none,) * labels * first, ..titles, ..rows.first().map(muted)),
    ..rows.slice(1).map(row => row.enumerate().map(((x, words)) => cell(x, words))).flatten(),
    table.hline(stroke: rule),
  )
}
#let facts((rows, label_width)) = grid(
  columns: (label_width * 1pt, 1fr), inset: (y: 1.1pt, right: 4pt),
  ..rows.map(((label, words)) => (muted(label), prose(words))).flatten(),
)
#let bullets(items) = list(..items.map(prose))
#let tinted(role, body) = block(
  fill: colour(role), width: 100%, inset: (x: 9pt, y: 7pt), spacing: 0pt, body,
)
#let cautioned(cautions) = if cautions != () {
  let body = if cautions.len() > 1 { bullets(cautions) } else { prose(cautions.first()) }
  tinted("warning_tint", text(size: 1.06em, fill: colour("warning"), body))
}
#let masthead((title, clinic, details)) = block(below: 5pt, grid(
  columns: (auto, 1fr), align: (bottom, right + bottom),
  stroke: (bottom: 0.8pt + colour("accent")), inset: (bottom: 4pt),
  pad(right: 16pt, styles.at("title")(title)),
  (bold(prose(clinic)), ..details.map(line => muted(prose(line)))).join(linebreak()),
))
#let panel(body) = block(
  fill: colour("tint"), width: 100%, inset: (x: 0.7em, y: 0.45em), spacing: 0.35em,
  { set par(spacing: 0.2em); body },
)
#let blanks((labels,)) = pad(top: 14pt, for label in labels {
  muted[#label #box(width: 1fr, stroke: (bottom: 0.5pt + colour("muted"))) #h(30pt)]
})

#let largest-on-page(body) = layout(page => {
  let fits(size) = measure(text(size: size, body), width: page.width).height <= page.height
  let sizes = range(28, 8, step: -1).map(halves => halves * 0.5pt)
  text(size: sizes.find(fits), body)
})

#let draw(it) = if type(it) == array { it.map(draw).join() } else {
  let kinds = (
    plot: plot, key: key, numbers: numbers, facts: facts, masthead: masthead, blanks: blanks,
    text: ((words, style, role)) => {
      set text(fill: colour(role)) if role != none
      par(styles.at(style)(prose(words)))
    },
    box: ((cautions,)) => if cautions != () { block(cautioned(cautions)) },
    advice: ((advice, cautions)) => pad(
      top: 4pt, tinted("tint", draw(advice)) + cautioned(cautions),
    ),
    heading: ((words,)) => heading(words),
    bullets: ((items,)) => bullets(items),
    panel: ((blocks,)) => panel(draw(blocks)),
    together: ((blocks,)) => block(breakable: false, draw(blocks)),
    columns: ((blocks, shares)) => grid(
      columns: shares.map(at => at * 1fr), column-gutter: 10pt, ..blocks.map(draw),
    ),
    section: ((title, blocks, may_break)) => block(
      breakable: may_break, pad(top: 7pt, heading(title) + draw(blocks)),
    ),
  )
  kinds.at(it.kind)(it)
}

#for (lines, blocks) in report.parts {
  let filing = lines.map(line => block(height: 1.3em, spacing: 0pt, clip: true, prose(line))).join()
  let count = context [Page #counter(page).display("1 of 1", both: true)]
  let foot(..cells) = grid(columns: (1fr, auto), stroke: (top: rule), inset: (top: 4pt), ..cells)
  if report.fills_one_page {
    page(footer: muted(size: 9.5pt, foot(filing)), largest-on-page(draw(blocks)))
  } else {
    page(footer: small(foot(filing, count)), draw(blocks))
  }
}
