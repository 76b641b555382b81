package io.keelmq.broker.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.keelmq.commitlog.internal.disk.DiskOperations;
import io.keelmq.commitlog.internal.disk.SystemDisk;
import io.keelmq.protocol.internal.ResponseCode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Tests a store whose folders cannot be written. A file takes the folder's place, because permissions would not stop
 * root.
 */
class UnwritableFolderTest extends BrokerFixture {
    @ParameterizedTest
    @ValueSource(strings = {"index", "consumequeue", "config", "keel/index-sums", "consumequeue/" + TOPIC})
    void itIsReportedUntilItIsFixedAndLookUpsMissNothing(String name) throws IOException {
        RawClient client = connectWithTopic(1);
        Path folder = config().store().root().resolve(name);
        Files.createDirectories(folder.getParent());
        await().ignoreExceptions()
                .until(
                        () -> { // the first checkpoint may be creating it
                            DiskOperations.deleteTree(SystemDisk.INSTANCE, folder);
                            return Files.exists(Files.createFile(folder));
                        });
        client.ok(sendWith("the body", "KEYS=the-key"));

        await().untilAsserted(() -> assertThat(get("/health/ready").body()).contains("degraded", name));
        assertThat(get("/api/doctor").body()).contains("store-unwritable", name);
        assertThat(get("/api/messages?topic=" + TOPIC + "&key=the-key").body()).contains("the body");

        Files.delete(folder);
        await().untilAsserted(() -> assertThat(get("/health/ready").body()).doesNotContain("degraded"));
    }

    @Test
    void sendsAreRefusedBeforeTheUnwrittenIndexFillsTheHeap() throws IOException {
        RawClient client = connectWithTopic(1);
        Path index = config().store().root().resolve("index");
        Files.deleteIfExists(index);
        Files.createFile(index);
        String keys = "KEYS=" + String.join(" ", numbered(2000));

        await().atMost(Duration.ofSeconds(60))
                .pollInterval(Duration.ofMillis(1))
                .until(() -> String.valueOf(client.call(sendWith("b", keys)).remark())
                        .contains("cannot be written"));

        Files.delete(index);
        await().atMost(Duration.ofSeconds(60))
                .until(() -> client.call(send("b")).code() == ResponseCode.SUCCESS);
    }
}
