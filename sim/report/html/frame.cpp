#include "sim/report/html/frame.h"

#include <fmt/core.h>

#include <map>

#include "sim/report/utf8.h"

namespace warpsim::html {

std::string escaped(std::string_view text) {
  std::string result;
  for (const char c : report::as_utf8(text)) {
    if (std::string_view("&<>\"'").find(c) == std::string_view::npos) {
      result += c;
    } else {
      result += fmt::format("&#{};", int{c});
    }
  }
  return result;
}

std::string_view web_file(std::string_view name) {
  static const std::map<std::string_view, std::string_view> files{
#include "web_files.inc"
  };
  return files.at(name);
}

std::string page(const Page& parts) {
  std::vector<std::string_view> names{"style.css", "tips.js"};
  names.insert(names.end(), parts.files.begin(), parts.files.end());
  std::string styles;
  std::string scripts;
  for (const std::string_view name : names) {
    if (name.ends_with(".css")) {
      styles += fmt::format("<style>\n{}</style>\n", web_file(name));
    } else {
      scripts += fmt::format("<script>\n{}</script>\n", web_file(name));
    }
  }
  return fmt::format(fmt::runtime(web_file("frame.html")), fmt::arg("title", escaped(parts.title)),
                     fmt::arg("styles", styles), fmt::arg("body", parts.body), fmt::arg("scripts", scripts));
}

}  // namespace warpsim::html
