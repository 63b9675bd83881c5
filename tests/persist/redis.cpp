#include "persist/relay.hpp"
#include "persist/stores.hpp"

#include <sys/time.h>

#include <atomic>

using namespace pleach;
using namespace pleach::test;

namespace {

std::string failure_of(const std::string& url, const StoreOptions& options = {}) {
  Client client{{open_store(url, options)}};
  client.hits(1);
  return client.only_warning();
}

// A signal every 5 ms, as from a profiler. It ends a process that is still going after 20 s.
void start_ticking() {
  struct sigaction action = {};
  action.sa_handler = [](int) {
    static std::atomic<int> ticks = 0;
    if (++ticks == 4000) ::_exit(1);
  };
  ::sigaction(SIGALRM, &action, nullptr);
  const itimerval period{{0, 5000}, {0, 5000}};
  ::setitimer(ITIMER_REAL, &period, nullptr);
}

}  // namespace

TEST_CASE("Redis keeps, replaces, counts and clears only Pleach's entries") {
  const RedisServer server;
  server.ask("MSET other 1 pleach:cache:notes 2");
  const auto elsewhere = redis_store(server.url() + "/1");
  for (int number = 0; number != 2500; ++number) elsewhere->put(key(number), "x");
  check_contract(*redis_store(server.url()));
  CHECK(server.ask("MGET other pleach:cache:notes") == "1\n2\n");
  CHECK(elsewhere->usage() == StoreUsage{2500, 2500});
  elsewhere->clear();
  CHECK(server.ask("-n 1 DBSIZE") == "0\n");
}

TEST_CASE("eight processes fill one server at once") { check_eight_processes(RedisServer{}.url()); }

TEST_CASE("a Redis entry expires only if asked to") {
  const RedisServer server;
  redis_store(server.url())->put(key(1), "");
  redis_store(server.url(), {.expiry = 1h})->put(key(2), "");
  CHECK(server.ask("TTL pleach:cache:" + key(1).hex()) == "-1\n");
  CHECK(std::stoi(server.ask("TTL pleach:cache:" + key(2).hex())) / 100.0 ==
        Catch::Approx(36).margin(1));
}

TEST_CASE("a password is sent to the server, and is in no message") {
  const RedisServer server{{"--requirepass", "hunter2 @/%"}};
  CHECK(Client{{redis_store(server.url("hunter2%20%40%2F%25"))}}.ask({1, 1}) == "mh");

  // This one's error quotes the command that it does not know.
  const RedisServer echoing{{"--rename-command", "AUTH", ""}};
  for (const std::string& url : {server.url(), server.url("hunter2"), echoing.url("hunter2"),
                                 server.url("hunter2%20%40%2F%25") + "/99"}) {
    Client client{{redis_store(url)}};
    CHECK(client.ask({1, 1}) == "mm");
    CHECK_THAT(client.only_warning(), !ContainsSubstring("hunter2"));
  }
}

TEST_CASE("a server that is full still serves hits") {
  const RedisServer server;
  Client client{{redis_store(server.url())}};
  client.hits(1);
  server.ask("CONFIG SET maxmemory 1");
  CHECK(client.ask({2, 2, 1}) == "mmh");
  CHECK_THAT(client.only_warning(), ContainsSubstring("OOM"));
}

TEST_CASE("a server that restarts is reconnected to, and one that is down gives one warning") {
  RedisServer server;
  Client client{{redis_store(server.url())}, 0ms};
  client.hits(1);
  server.stop();
  server.start();
  CHECK(client.ask({1, 1}) == "mh");
  CHECK(client.warnings.empty());
  server.stop();
  CHECK(client.ask({1, 1}) == "mm");
  server.start();
  CHECK(client.ask({1, 1}) == "mh");
  CHECK_THAT(client.only_warning(), ContainsSubstring("cannot connect"));
}

TEST_CASE("a server that hangs is waited for once") {
  const Port port;
  REQUIRE(::listen(port.socket(), 8) == 0);
  Client client{{redis_store(port.url(), {.timeout = 100ms})}};
  const auto start = std::chrono::steady_clock::now();
  for (int number = 0; number != 100; ++number) REQUIRE_FALSE(client.hits(number));
  CHECK(std::chrono::steady_clock::now() - start < 5s);
  CHECK_THAT(client.only_warning(), ContainsSubstring("did not answer in time"));
}

TEST_CASE("a server that hangs up during a write raises no signal") {
  const Port port;
  REQUIRE(::listen(port.socket(), 1) == 0);
  const Child writer{[&] {
    std::signal(SIGPIPE, SIG_DFL);
    return to_text(redis_store(port.url(), {.timeout = 60s})->put(key(1), artifact(1, 32 << 20)));
  }};
  // A reset that follows an orderly end is what makes a write fail with EPIPE.
  const int connection = ::accept(port.socket(), nullptr, nullptr);
  ::shutdown(connection, SHUT_WR);
  ::close(connection);
  CHECK_THAT(writer.report(), ContainsSubstring(port.url()));
}

TEST_CASE("every form of URL reaches its database as its user") {
  const RedisServer server{{"--requirepass", "hunter2", "--user", "m:e", "on", ">p@ss:", "~*",
                            "+@all", "--user", "guest", "on", "nopass", "~*", "+@all"}};
  const std::string host = "127.0.0.1:" + server.port();
  int number = 0;
  for (const std::string& url :
       {"redis://hunter2@" + host + "/1", "redis://default:hunter2@" + host + "?db=1",
        "VALKEY://:hunter2@" + host + "/?db=1", "redis://m%3Ae:p@ss:@" + host + "/1",
        "valkey://guest:@" + host + "/1"}) {
    open_store(url)->put(key(++number), "entry");
    CHECK(server.ask("--no-auth-warning -a hunter2 -n 1 DBSIZE") == to_text(number) + '\n');
  }
  CHECK_THAT(failure_of("redis://guess:hunter2@" + host),
             ContainsSubstring("WRONGPASS") && !ContainsSubstring("hunter2"));
}

TEST_CASE("a refused login gives the server's reason, and no part of the password") {
  SECTION("too many clients") {
    const RedisServer server{{"--requirepass", "hunter2", "--maxclients", "1"}};
    const auto first = redis_store(server.url("hunter2"));
    first->get(key(1));
    CHECK_THAT(failure_of(server.url("hunter2")), ContainsSubstring("max number of clients"));
    CHECK_THROWS_WITH(redis_store(server.url())->put(key(1), artifact(1, 8 << 20)),
                      ContainsSubstring("max number of clients"));
  }
  SECTION("no password is wanted") {
    CHECK_THAT(failure_of(RedisServer{}.url("hunter2")), ContainsSubstring("without any password"));
  }
  SECTION("the command is quoted, with changes") {
    const RedisServer server{{"--rename-command", "AUTH", ""}};
    for (const std::string& password :
         {"hunter2" + std::string(300, 'x'), std::string{"a%0Ahunter2"}}) {
      CHECK_THAT(failure_of(server.url(password)),
                 ContainsSubstring("unknown command") && !ContainsSubstring("hunter2"));
    }
  }
}

TEST_CASE("idle connections that the network has dropped cost one new connection") {
  const RedisServer server;
  Relay relay{server.port()};
  const auto store = redis_store(relay.url(), {.timeout = 1s});
  Client client{{store}};
  client.hits(1);
  relay.hold_until(8);
  std::vector<std::thread> threads;
  for (int index = 0; index != 8; ++index) threads.emplace_back([&] { store->get(key(1)); });
  for (std::thread& thread : threads) thread.join();

  relay.drop(GENERATE(Relay::Drop::reset, Relay::Drop::silence));
  CHECK(client.ask({1, 2, 2, 1}) == "hmhh");
  CHECK(client.warnings.empty());
  CHECK(relay.accepted() == 9);
  relay.drop(Relay::Drop::reset);
  store->put(key(3), artifact(3, 1 << 20));
  relay.drop(Relay::Drop::reset);
  CHECK(store->usage() == StoreUsage{3, 2 * entry_size + (1 << 20)});
}

TEST_CASE("signals neither prolong a wait nor cut it short") {
  const Port port;
  REQUIRE(::listen(port.socket(), 0) == 0);
  const std::size_t size = GENERATE(1U, 32U << 20U);
  // Once the queue of the port is full, the wait is for the connection.
  for (int round = 0; round != 3; ++round) {
    const Child child{[&] {
      start_ticking();
      redis_store(port.url(), {.timeout = 50ms})->put(key(1), artifact(1, size));
      return "answered";
    }};
    REQUIRE_THAT(child.report(), ContainsSubstring("did not answer in time"));
  }
}

#ifdef PLEACH_HAS_REDIS_TLS

TEST_CASE("TLS serves only from a server with a trusted certificate for its host") {
  const Scratch folder;
  const std::string certified = GENERATE("IP:127.0.0.1", "DNS:localhost");
  const std::string certificate = folder / "certificate", secret = folder / "key";
  const std::string command =
      "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test -addext "
      "subjectAltName=" +
      certified + " -keyout '" + secret + "' -out '" + certificate + "' 2>/dev/null";
  REQUIRE(std::system(command.c_str()) == 0);
  const Port port;
  RedisServer server{{"--tls-port", port.number(), "--tls-cert-file", certificate, "--tls-key-file",
                      secret, "--tls-ca-cert-file", certificate, "--tls-auth-clients", "no"}};
  std::string right = "rediss://default:hunter2@127.0.0.1:" + port.number(),
              wrong = "valkeys://default:hunter2@localhost:" + port.number();
  if (certified.starts_with("DNS")) std::swap(right, wrong);
  CHECK_THAT(failure_of(right), ContainsSubstring("certificate is refused"));

  ::setenv("SSL_CERT_FILE", certificate.c_str(), 1);
  CHECK_THAT(failure_of(wrong), ContainsSubstring("mismatch"));
  const auto store = open_store(right);
  check_contract(*store);
  store->put(key(1), artifact(1, 20 << 20));
  CHECK((store->get(key(1)) == artifact(1, 20 << 20)));
  server.stop();
  server.start();
  CHECK_FALSE(store->get(key(1)));

  server.ask("CONFIG SET tls-auth-clients yes");
  CHECK_THAT(failure_of(right), ContainsSubstring("certificate required"));
  CHECK_THAT(failure_of("rediss://127.0.0.1:" + server.port(), {.timeout = 100ms}),
             ContainsSubstring("cannot connect"));
  ::unsetenv("SSL_CERT_FILE");
}

#else

TEST_CASE("a build without TLS says what it lacks") {
  for (const char* url : {"rediss://:hunter2@localhost", "valkeys://localhost"}) {
    CHECK_THROWS_WITH(open_store(url),
                      ContainsSubstring("hiredis_ssl") && !ContainsSubstring("hunter2"));
  }
}

#endif
