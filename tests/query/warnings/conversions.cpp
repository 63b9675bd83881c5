// warning: conversion
#include <pleach/query.hpp>
#include <pleach/query/causes.hpp>
#include <pleach/query/graphviz.hpp>
#include <pleach/query/trace.hpp>

#include <stop_token>

struct Count : pleach::Input<int(int)> {};
struct Ratio : pleach::Input<float()> {};
struct Label : pleach::Input<std::string(std::string, std::size_t)> {};

int twice(pleach::Query&, int number);
int wide(pleach::Query&, std::string, char, char, char, char, char, char, int);

void narrow(pleach::Engine& engine, pleach::Query& q, const pleach::Causes& causes,
            const std::stop_token& stop, long big, double real, const std::string& text) {
  engine.set<Count>((1L << 32) + 1, 2);               // warns
  engine.set<Count>(1, 2.9);                          // warns
  engine.set<Ratio>(real);                            // warns
  engine.set<Label>(text, big, text);                 // warns
  engine.set<Label>("a", real, {'a', 'b'});           // warns
  engine.scenario().set<Count>(big, 1);               // warns
  engine.erase<Count>(big);                           // warns
  engine.get<Count>(big);                             // warns
  engine.get<twice>(real);                            // warns
  engine.get<twice>(stop, big);                       // warns
  engine.get<wide>("a", 1, 2, 3, 4, 5, 6, big);       // warns
  engine.diagnostics<int, twice>(big);                // warns
  engine.diagnostics<int, twice>(stop, big);          // warns
  const pleach::Hold hold = engine.hold<twice>(big);  // warns
  causes.why<twice>(big);                             // warns
  q.get<twice>(big);                                  // warns
  q.get<Count>(big);                                  // warns
  q.find<Count>(big);                                 // warns
}

void fit(pleach::Engine& engine, pleach::Query& q, const std::stop_token& stop, short small) {
  engine.set<Count>(1L, small);
  engine.set<Ratio>(0.5);
  engine.set<Ratio>(1);
  engine.set<Label>("a", 1, "b");
  engine.get<twice>(stop, std::size_t{1});
  engine.get<twice, long>(1);
  q.get<Label>("a", 0);
}
