// What every HTML page of warpsim shares: one file that loads nothing, with the common style and tips.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace warpsim::html {

// For an element's content, or an attribute's value in double quotes.
std::string escaped(std::string_view text);

struct Page {
  std::string title;  // Text.
  std::string body;   // HTML. It may use the classes of web/style.css, and give any element a `data-tip`.
  std::vector<std::string_view> files =
      {};  // More .css and .js files under web/. Scripts run in order, after the body.
};

std::string page(const Page& parts);

// A file under web/, which is compiled in.
std::string_view web_file(std::string_view name);

}  // namespace warpsim::html
