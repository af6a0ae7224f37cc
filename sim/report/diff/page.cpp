// A comparison as an HTML page.
#include <fmt/core.h>

#include "sim/report/diff/diff.h"
#include "sim/report/html/frame.h"
#include "sim/report/html/terms.h"

namespace warpsim::diff {
namespace {

using html::escaped;

std::string_view class_of(Tone tone) {
  constexpr std::array names{"neutral", "good", "bad"};
  return names.at(static_cast<size_t>(tone));
}

std::string label(const Row& row) {
  const auto meaning = html::meanings().find(row.term);
  if (meaning == html::meanings().end()) return escaped(row.label);
  return fmt::format(R"(<span class="term" tabindex="0" data-tip="{}">{}</span>)", escaped(meaning->second),
                     escaped(row.label));
}

std::string row_html(const Row& row) {
  return fmt::format(
      R"(<tr{}><td>{}</td><td class="number">{}</td><td class="number">{}</td><td class="number change {}">{}</td>)"
      R"(<td class="bars"><i class="before" style="width:{:.1f}%"></i><i class="after" style="width:{:.1f}%"></i></td></tr>)"
      "\n",
      row.minor ? R"( class="muted")" : "", label(row), escaped(row.text[0]), escaped(row.text[1]), class_of(row.tone),
      escaped(row.change), 100 * row.bars[0], 100 * row.bars[1]);
}

std::string table_html(const Table& table) {
  std::string rows;
  for (const Row& row : table.rows) rows += row_html(row);
  return fmt::format(R"(<div class="scrolls"><table><thead><tr><th>{}</th><th class="number">Before</th>)"
                     R"(<th class="number">After</th><th class="number">Change</th><th></th></tr></thead>)"
                     "\n<tbody>\n{}</tbody></table></div>\n",
                     escaped(table.title), rows);
}

std::string detail_html(const Detail& detail, bool open) {
  std::string tables;
  for (const Table& table : detail.tables) tables += table_html(table);
  return fmt::format(R"(<details class="card"{}><summary><h2>{}</h2></summary><div class="stack">{}</div></details>)",
                     open ? " open" : "", escaped(detail.title), tables);
}

}  // namespace

std::string to_html(const Comparison& comparison) {
  std::string caveats;
  for (const std::string& caveat : comparison.caveats)
    caveats += fmt::format(R"(<p class="warn">{}</p>)", escaped(caveat));
  std::string cards;
  for (const Table& table : comparison.overview)
    cards += fmt::format(R"(<section class="card">{}</section>)", table_html(table));
  for (const Detail& detail : comparison.details) cards += detail_html(detail, &detail == comparison.details.data());

  const std::string body =
      fmt::format(fmt::runtime(html::web_file("diff.html")), fmt::arg("before", escaped(comparison.sides[0])),
                  fmt::arg("after", escaped(comparison.sides[1])), fmt::arg("tone", class_of(comparison.tone)),
                  fmt::arg("verdict", escaped(comparison.verdict)), fmt::arg("evidence", escaped(comparison.evidence)),
                  fmt::arg("caveats", caveats), fmt::arg("cards", cards));
  return html::page({comparison.verdict + " · warpsim diff", body, {"diff.css"}});
}

}  // namespace warpsim::diff
