package io.keelmq.tools.internal.admin;

import io.keelmq.tools.internal.FakeTerminal;
import io.keelmq.tools.internal.LiveBroker;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** Starts a real broker for each test, and runs admin.sh's commands against it. */
abstract class AdminFixture {
    @TempDir
    Path folder;

    LiveBroker broker;

    @BeforeEach
    void start() throws IOException {
        broker = new LiveBroker(folder.resolve("store"));
    }

    @AfterEach
    void stop() throws IOException {
        broker.close();
    }

    LiveBroker.Outcome admin(String words, String... more) {
        return admin(FakeTerminal.piped(), words, more);
    }

    LiveBroker.Outcome admin(FakeTerminal terminal, String words, String... more) {
        return broker.run(AdminMain::new, terminal, words, more);
    }

    List<String> column(String name, String words, String... more) {
        return admin(words + " --json", more).objects().stream()
                .map(row -> row.getString(name))
                .toList();
    }

    /** Sends to the single queue of the topic {@code orders}, and returns once the messages are readable. */
    void sendOrders(String... bodies) {
        if (!column("name", "topic list").contains("orders")) {
            admin("topic create orders --queues 1").lines();
        }
        for (String body : bodies) {
            admin("send -t orders --key", "key-" + body.replaceAll("\\W", ""), body)
                    .lines();
        }
        admin("consume -t orders").lines();
    }
}
