#include "persist/results/format.hpp"

namespace pleach::detail::stored {
namespace {

constexpr char link_mark = 'l';

Link read_link(Decoder& in) {
  if (in.take(1)[0] != link_mark) Decoder::refuse("a link is malformed");
  return {read_digest(in), in.number()};
}

class Mentions {
 public:
  Mentions(Sha256& sha256, Callback<void, const Digest&> take) : sha256_{sha256}, take_{take} {}

  void in_item(std::string_view item) {
    constexpr std::uint64_t small = 1U << 16U;
    const std::optional<Link> own = link_in(item);
    Decoder piece{item};
    for (const Link& link : own ? std::vector{*own} : read_links(piece)) {
      if (link.size <= small) take_(link.digest);
    }
  }

  void in_steps(std::string_view steps) {
    for (Decoder in{steps}; !in.at_end();) {
      const Step step = read_step(in);
      if (step.kind == Step::Kind::query) take_(record_key(sha256_, step.what));
      if (step.kind == Step::Kind::query || step.kind == Step::Kind::input) in_named(step.what);
      if (step.kind == Step::Kind::bundle || step.kind == Step::Kind::silent) in_item(step.what);
      if (step.kind == Step::Kind::emitted) in_diagnostics(step.detail);
    }
  }

  void in_diagnostics(std::string_view diagnostics) {
    for (Decoder in{diagnostics}; !in.at_end();) in_named(in.text());
  }

 private:
  void in_named(std::string_view named) {
    in_item(named.substr(std::min(name_size, named.size())));
  }

  Sha256& sha256_;
  Callback<void, const Digest&> take_;
};

}  // namespace

Digest read_digest(Decoder& in) {
  Digest digest;
  std::ranges::copy(in.take(digest.bytes.size()), reinterpret_cast<char*>(digest.bytes.data()));
  return digest;
}

std::string link_text(const Link& link) {
  Encoder out;
  (out.bytes += link_mark) += as_text(link.digest);
  out.count(link.size);
  return std::move(out.bytes);
}

std::optional<Link> link_in(std::string_view item) {
  if (!item.starts_with(link_mark)) return std::nullopt;
  Decoder in{item};
  return read_link(in);
}

std::vector<Link> read_links(Decoder& piece) {
  if (piece.take(1)[0] != piece_mark) Decoder::refuse("a piece is malformed");
  std::vector<Link> links;
  for (std::size_t left = piece.count(); left != 0; --left) links.push_back(read_link(piece));
  return links;
}

Step read_step(Decoder& in) { return {Step::Kind{in.take(1)[0]}, in.text(), in.text()}; }

void write_step(Encoder& out, const Step& step) {
  out.bytes += static_cast<char>(step.kind);
  out.text(step.what);
  out.text(step.detail);
}

Result result_in(std::string_view bytes) {
  Decoder in{bytes};
  return {in.text(), in.text(), in.text()};
}

std::string bytes_of(const Result& result) {
  Encoder out;
  for (const std::string_view part : {result.steps, result.diagnostics, result.value})
    out.text(part);
  return std::move(out.bytes);
}

Digest record_key(Sha256& sha256, std::string_view name_and_keys) {
  return sha256.of_pieces(std::array<std::string_view, 2>{"r", name_and_keys});
}

std::vector<std::string_view> results_in(std::string_view record) {
  Decoder in{record};
  if (in.take(1)[0] != format_version) Decoder::refuse("a record is of another version");
  std::vector<std::string_view> results;
  while (!in.at_end()) result_in(results.emplace_back(in.text()));
  return results;
}

std::string record_of(std::span<const std::string_view> results) {
  Encoder out;
  out.bytes = format_version;
  for (const std::string_view result : results) out.text(result);
  return std::move(out.bytes);
}

// Older results mostly read what the newest does, but have values of their own.
void for_each_mention(Sha256& sha256, std::string_view bytes, Callback<void, const Digest&> take) {
  Mentions mentions{sha256, take};
  if (is_blob(bytes)) {
    return bytes[0] == piece_mark ? mentions.in_item(bytes) : mentions.in_steps(bytes.substr(1));
  }
  bool is_newest = true;
  for (const std::string_view each : results_in(bytes)) {
    const Result result = result_in(each);
    mentions.in_steps(result.steps);
    if (!std::exchange(is_newest, false)) continue;
    mentions.in_diagnostics(result.diagnostics);
    mentions.in_item(result.value);
  }
}

}  // namespace pleach::detail::stored
