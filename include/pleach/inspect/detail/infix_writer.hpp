// Writes a graph from the spellings of its nodes, without recursion. It follows operands and not
// children, so what a spelling leaves out is neither visited nor named.
#pragma once

#include <pleach/inspect/infix.hpp>

namespace pleach::detail {

template <class = void>
class InfixWriter {
 public:
  explicit InfixWriter(Spell function) : spell_{function} {}

  std::string operator()(const Ref<>& root) && {
    const std::size_t whole = part_for(root);
    std::size_t names = 0;
    for (const std::size_t part : large_parts(whole)) {
      if (parts_[part].uses > 1) {
        text_ += "%" + std::to_string(++names) + " = ";
        write(part);
        text_ += "; ";
        parts_[part].name = names;
      }
    }
    write(whole);
    return std::move(text_);
  }

 private:
  // A part of at most so many nodes is spelled out wherever it occurs.
  static constexpr std::size_t small = 16;
  static constexpr std::size_t none = -std::size_t{1};

  // A distinct node.
  struct Part {
    const Ref<>* node;
    std::size_t first = none;  // of its tokens, once it is spelled
    std::size_t size = 0;      // as a tree, up to just over `small`; 0 until that is known
    std::size_t uses = 0;
    std::size_t name = 0;
    int precedence = 0;
  };

  // The text of `words_` since the token before, and then an operand. A part's last has none.
  struct Token {
    std::size_t end;
    std::size_t operand = none;
    int least = 0;
  };

  std::size_t part_for(const Ref<>& node) {
    const auto [entry, is_new] = index_.try_emplace(node, parts_.size());
    if (is_new) {
      parts_.push_back({&entry->first});
    }
    return entry->second;
  }

  // Returns the part's first token.
  std::size_t spell(std::size_t part) {
    const InfixSpelling spelling = spell_(*parts_[part].node);
    parts_[part].first = tokens_.size();
    parts_[part].precedence = spelling.precedence;
    for (const InfixSpelling::Piece& piece : spelling.pieces) {
      words_ += piece.text;
      if (piece.operand) {
        tokens_.push_back({words_.size(), part_for(piece.operand), piece.least});
      }
    }
    tokens_.push_back({words_.size()});
    return parts_[part].first;
  }

  // Spells and measures every part, and lists those that are not small, each after its operands.
  std::vector<std::size_t> large_parts(std::size_t whole) {
    struct Frame {
      std::size_t part, token, size = 1;
    };
    std::vector<std::size_t> large;
    for (std::vector<Frame> frames{{whole, spell(whole)}}; !frames.empty();) {
      Frame& frame = frames.back();
      const std::size_t operand = tokens_[frame.token].operand;
      if (operand == none) {
        parts_[frame.part].size = frame.size;
        frame.size > small ? large.push_back(frame.part) : void();
        frames.pop_back();
      } else if (parts_[operand].first == none) {
        frames.push_back({operand, spell(operand)});
      } else if (parts_[operand].size == 0) {
        throw Error{"the spelling of " + to_text(*parts_[operand].node) +
                    " leads back to that node; give it only operands that lie below it"};
      } else {
        ++parts_[operand].uses;
        frame.size = std::min(frame.size + parts_[operand].size, small + 1);
        ++frame.token;
      }
    }
    return large;
  }

  void write(std::size_t part) {
    struct Frame {
      std::size_t token;
      bool is_enclosed = false;
    };
    for (std::vector<Frame> frames{{parts_[part].first}}; !frames.empty();) {
      const std::size_t at = frames.back().token++;
      const Token& token = tokens_[at];
      const std::size_t start = at != 0 ? tokens_[at - 1].end : 0;
      text_.append(words_, start, token.end - start);
      if (token.operand == none) {
        text_ += frames.back().is_enclosed ? ")" : "";
        frames.pop_back();
      } else if (const Part& operand = parts_[token.operand]; operand.name != 0) {
        text_ += "%" + std::to_string(operand.name);
      } else {
        frames.push_back({operand.first, operand.precedence < token.least});
        text_ += frames.back().is_enclosed ? "(" : "";
      }
    }
  }

  Spell spell_;
  std::unordered_map<Ref<>, std::size_t> index_;  // into `parts_`
  std::vector<Part> parts_;
  std::vector<Token> tokens_;
  std::string words_;
  std::string text_;
};

}  // namespace pleach::detail
