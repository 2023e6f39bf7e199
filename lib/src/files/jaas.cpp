#include "files/jaas.h"

#include <algorithm>
#include <functional>
#include <vector>

#include <fmt/format.h>

#include <topicconf/credentials.h>
#include <topicconf/properties.h>
#include <topicconf/text.h>

#include "base/text.h"

namespace topicconf {
namespace {

constexpr std::string_view kPunctuation = "{};=";

struct Token {
  std::string text;
  bool quoted = false;
  std::ptrdiff_t line = 0;

  [[nodiscard]] bool is(std::string_view word) const { return !quoted && text == word; }
};

/// Removes a string in double quotes from the front of `rest`; nothing if it is not closed on its line.
std::optional<std::string> take_quoted(std::string_view& rest) {
  std::string text;
  for (std::size_t i = 1; i < rest.size() && rest[i] != '\n'; ++i) {
    if (rest[i] == '"') {
      rest.remove_prefix(i + 1);
      return text;
    }
    const bool is_escape = rest[i] == '\\' && i + 1 < rest.size();
    if (is_escape) ++i;
    const std::size_t letter = is_escape ? std::string_view("abfnrtv").find(rest[i]) : std::string_view::npos;
    text += letter == std::string_view::npos ? rest[i] : std::string_view("\a\b\f\n\r\t\v")[letter];
  }
  return std::nullopt;
}

Result<std::vector<Token>> tokenise(std::string_view rest, const std::string& file) {
  std::vector<Token> tokens;
  std::ptrdiff_t line = 1;
  const auto skip = [&](std::size_t size) {
    const std::string_view skipped = rest.substr(0, size);
    line += std::ranges::count(skipped, '\n');
    rest.remove_prefix(skipped.size());
  };
  while (!rest.empty()) {
    if (static_cast<unsigned char>(rest.front()) <= ' ') {
      skip(1);
    } else if (rest.starts_with("//")) {
      skip(rest.find_first_of("\r\n"));
    } else if (rest.starts_with("/*")) {
      skip(std::min(rest.find("*/", 2), rest.size()) + 2);
    } else if (rest.starts_with('"')) {
      std::optional<std::string> text = take_quoted(rest);
      if (!text)
        return Error(ErrorCode::kInvalidArgument, fmt::format("{}:{}: a quote is not closed", file, line),
                     "close it on the same line");
      tokens.push_back({std::move(*text), true, line});
    } else {
      const std::size_t size =
          kPunctuation.find(rest.front()) != std::string_view::npos ? 1 : rest.find_first_of("{};=\" \t\r\n");
      tokens.push_back({std::string(rest.substr(0, size)), false, line});
      skip(size);
    }
  }
  return tokens;
}

Result<SaslLogin> to_kerberos_login(Settings options, const std::string& place) {
  const auto is_on = [&](const char* name) { return to_lower(options[name]) == "true"; };
  KerberosLogin login{.principal = options["principal"],
                      .use_keytab = is_on("useKeyTab"),
                      .keytab = options["keyTab"],
                      .use_ticket_cache = is_on("useTicketCache"),
                      .ticket_cache = options["ticketCache"]};
  login.renew = login.use_ticket_cache && is_on("renewTGT");
  if (login.keytab.starts_with("file:")) login.keytab.erase(0, login.keytab.starts_with("file://") ? 7 : 5);
  if (login.use_keytab ? !login.principal.empty() : login.use_ticket_cache)
    return SaslLogin{.kerberos = std::move(login)};
  return Error(ErrorCode::kInvalidArgument,
               place + " uses Kerberos, but names no keytab with its principal, and no ticket cache",
               R"(add useKeyTab=true keyTab="..." principal="...", or useTicketCache=true)");
}

/// With the first of its modules.
struct Section {
  std::string name;
  std::ptrdiff_t line = 0;
  std::string module{};
  Settings options{};
};

/// An error quotes no word, as that may be a password.
Result<std::vector<Section>> to_sections(const std::vector<Token>& tokens, const std::string& origin) {
  const auto malformed = [&](const Token& token) {
    return Error(
        ErrorCode::kInvalidArgument,
        fmt::format("{}:{}: this is not JAAS, as a brace is missing or misplaced", origin, token.line),
        "give the file that the broker gets as -Djava.security.auth.login.config");
  };
  std::vector<Section> sections;
  for (auto at = tokens.begin(); at != tokens.end(); ++at) {
    if (at->is(";")) continue;
    if (at + 1 == tokens.end() || !(at + 1)->is("{")) return malformed(*at);
    Section& section = sections.emplace_back(Section{at->text, at->line});
    const auto body = at + 2;
    at = std::find_if(body, tokens.end(), [](const Token& token) { return token.is("{") || token.is("}"); });
    for (auto word = body; word != at && !word->is(";"); ++word) {
      if (word == body) section.module = word->text;
      if (word->is("=") && word + 1 != at) section.options[(word - 1)->text] = (word + 1)->text;
    }
    if (at == tokens.end()) break;
    if (at->is("{")) return malformed(*at);
  }
  return sections;
}

/// A broker finds such a section through -Dzookeeper.sasl.clientconfig, which cannot be seen from here.
bool is_for_zookeeper(const Section& section) {
  const std::string name = to_lower(section.name);
  const auto mentions = [&](const char* word) { return name.find(word) != std::string::npos; };
  if (name.ends_with("server") || name.starts_with("quorum") || name == "kafkaclient") return false;
  return mentions("zk") || mentions("zookeeper") ||
         (section.module.ends_with("zookeeper.server.auth.DigestLoginModule") &&
          section.options.contains("username"));
}

Result<std::optional<Section>> choose_section(std::string_view text, const std::string& origin,
                                              const std::string& named) {
  const Result<std::vector<Token>> tokens = tokenise(text, origin);
  if (!tokens) return tokens.error();
  Result<std::vector<Section>> read = to_sections(*tokens, origin);
  if (!read) return read.error();
  std::vector<Section>& sections = *read;
  if (sections.empty())
    return Error(ErrorCode::kInvalidArgument, origin + " has no JAAS section at all",
                 "give the file that the broker gets as -Djava.security.auth.login.config");
  const auto found = std::ranges::find(sections, named.empty() ? "Client" : named, &Section::name);
  if (found != sections.end()) return std::optional(*found);
  if (named.empty()) std::erase_if(sections, std::not_fn(is_for_zookeeper));
  if (named.empty() && sections.size() <= 1)
    return sections.empty() ? std::nullopt : std::optional(sections.front());
  std::vector<std::string> names(sections.size());
  std::ranges::transform(sections, names.begin(), [](const Section& section) { return quote(section.name); });
  return Error(ErrorCode::kInvalidArgument,
               fmt::format("{} has no section {}, but {}", origin, quote(named.empty() ? "Client" : named),
                           fmt::join(names, " and ")),
               "give --jaas-section the name that the broker gets as -Dzookeeper.sasl.clientconfig");
}

std::string place_of(const Section& section, const std::string& origin) {
  return fmt::format("{}:{}: the {} section", origin, section.line, printable(section.name));
}

Result<std::optional<SaslLogin>> to_login(Result<std::optional<Section>> chosen, const std::string& origin) {
  if (!chosen) return chosen.error();
  std::optional<Section>& section = *chosen;
  if (!section) return std::optional<SaslLogin>();
  Settings& options = section->options;
  if (section->module.ends_with("Krb5LoginModule")) {
    const Result<SaslLogin> login = to_kerberos_login(options, place_of(*section, origin));
    if (!login) return login.error();
    return std::optional(*login);
  }
  if (options["username"].empty() || options["password"].empty())
    return Error(ErrorCode::kInvalidArgument, place_of(*section, origin) + " lacks a username or a password",
                 R"(add username="..." password="..." before its first ;)");
  return std::optional(SaslLogin{options["username"], options["password"]});
}

}  // namespace

Result<std::optional<SaslLogin>> SaslLogin::find_in_jaas(const std::filesystem::path& file,
                                                         const std::string& section) {
  const Result<std::string> text = read_text_file(file);
  if (!text) return text.error();
  const Result<std::optional<Section>> chosen = choose_section(*text, file.string(), section);
  const Section found = chosen.value_or(std::nullopt).value_or(Section());
  for (const char* name : {"username", "password", "principal", "keyTab", "ticketCache"}) {
    if (trimmed_value(found.options, name).find("${") == std::string_view::npos) continue;
    return Error(
        ErrorCode::kInvalidArgument,
        fmt::format("{} takes its {} from a property of the broker's JVM, which cannot be seen from here",
                    place_of(found, file.string()), name),
        "give a copy of that section, with the value filled in");
  }
  return to_login(chosen, file.string());
}

Result<SaslLogin> SaslLogin::read_jaas(const std::filesystem::path& file) {
  const Result<std::optional<SaslLogin>> found = find_in_jaas(file);
  if (!found) return found.error();
  if (const std::optional<SaslLogin>& login = *found) return *login;
  return Error(ErrorCode::kInvalidArgument,
               file.string() + " has no Client section, so its broker does not log in to ZooKeeper",
               "go without a login too");
}

Result<std::optional<SaslLogin>> files::parse_jaas(std::string_view text, const std::string& origin) {
  return to_login(choose_section(text, origin, {}), origin);
}

}  // namespace topicconf
