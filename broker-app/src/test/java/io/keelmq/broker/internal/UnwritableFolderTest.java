package io.keelmq.broker.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.keelmq.commitlog.internal.disk.DiskOperations;
import io.keelmq.commitlog.internal.disk.SystemDisk;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A file in a folder's place stops root too, whom no permission would. */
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
}
