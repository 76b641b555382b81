package io.keelmq.broker.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.keelmq.protocol.internal.frame.Frame;
import io.keelmq.protocol.internal.request.KeyQueryRequest;
import java.io.IOException;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Tests that searches by key do not delay other kinds of work. */
class SlowSearchTest extends BrokerFixture {
    private final FaultyDisk troubled = new FaultyDisk();

    @BeforeEach
    void useTroubledDisk() {
        disk = troubled.disk;
    }

    @AfterEach
    void releaseDisk() {
        troubled.release();
    }

    @Test
    void searchesThatWaitForTheDiskDelayNoColdPullAndNoOtherAdminRequest() throws Exception {
        connectWithTopic(1).ok(batch("first", "second"));
        RawClient client = restart();
        AtomicInteger waiting = new AtomicInteger();
        troubled.hold((method, path) ->
                method.equals("openToRead") && path.contains("/index/") && waiting.incrementAndGet() > 0);
        List<FutureTask<HttpCall>> searches = Stream.of("first", "second")
                .map(key -> new FutureTask<>(() -> get("/api/messages?topic=orders&key=" + key)))
                .toList();
        searches.forEach(search -> new Thread(search).start());
        await().until(() -> waiting.get() == 2);

        assertThat(bodies(records(client.ok(pull(0, 0, "*"))))).containsExactly("first", "second");
        assertThat(get("/api/topics").list("topics")).hasSize(1);
        assertThat(get("/metrics").status()).isEqualTo(200);
        assertThat(searches).noneMatch(FutureTask::isDone);

        troubled.release();
        for (FutureTask<HttpCall> search : searches) {
            assertThat(search.get().list("messages")).hasSize(1);
        }
    }

    @Test
    void aSearchOfManyStepsFindsItsMessageOnce() throws IOException {
        RawClient client = connectWithTopic(1);
        for (int i = 0; i < 3; i++) {
            client.ok(batch(Collections.nCopies(500, "same").toArray(String[]::new)));
        }
        client.ok(sendWith("by id", "UNIQ_KEY=same"));
        client.ok(batch(Collections.nCopies(600, "same").toArray(String[]::new)));

        Frame byId = new KeyQueryRequest(TOPIC, KeyQueryRequest.Kind.UNIQUE_KEY, "same", 0, Long.MAX_VALUE, 9).encode();

        assertThat(bodies(records(client.ok(byId)))).containsExactly("by id");
    }
}
