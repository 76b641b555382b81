package io.keelmq.broker.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.alibaba.fastjson2.JSONObject;
import io.keelmq.broker.internal.settings.ProcessEnvironment;
import io.keelmq.broker.internal.settings.Settings;
import io.keelmq.broker.internal.settings.ValidationReport;
import io.keelmq.commitlog.internal.disk.DiskOperations;
import io.keelmq.commitlog.internal.disk.SystemDisk;
import io.keelmq.protocol.internal.ResponseCode;
import io.keelmq.protocol.internal.frame.Frame;
import io.keelmq.protocol.internal.request.PutTopicRequest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LiveSettingsTest {
    @TempDir
    Path folder;

    private Broker broker;

    @AfterEach
    void stop() throws IOException {
        if (broker != null) {
            broker.close();
        }
    }

    private Path writeFile(String... lines) throws IOException {
        return Files.writeString(
                folder.resolve("broker.conf"),
                String.join("\n", lines)
                        + "\nmappedFileSizeCommitLog=64K\nmaxHashSlotNum=100\nmaxIndexNum=1000\ncleanResourceInterval=20\neventLoopThreads=1");
    }

    private void restartWith(String... lines) throws IOException {
        stop();
        Settings settings = Settings.read(
                        writeFile(lines),
                        new ProcessEnvironment(folder, folder, Map.of(), Map.of()),
                        new ValidationReport())
                .orElseThrow();
        broker = Broker.start(settings.brokerConfig().withPorts(0, 0, 0), settings.startupSettings());
    }

    private HttpCall set(String key, String value) throws IOException {
        return HttpCall.post(
                broker.httpAddress(), "/api/config/set", "{'key':'%s','value':'%s'}".formatted(key, value));
    }

    private JSONObject get(String operation) throws IOException {
        return HttpCall.get(broker.httpAddress(), "/api/" + operation).json();
    }

    private void assertRetention(int hours, String source) throws IOException {
        assertThat(get("status").getIntValue("retentionHours")).isEqualTo(hours);
        assertThat(get("config").getJSONObject("settings")).containsEntry("fileReservedTime", "" + hours);
        assertThat(get("config").getJSONObject("sources").getString("fileReservedTime"))
                .endsWith(source);
    }

    private void fillLogFiles() throws IOException {
        try (RawClient client = new RawClient(broker.brokerAddress())) {
            for (int i = 0; i < 10; i++) {
                client.ok(BrokerFixture.send("x".repeat(30_000)));
            }
        }
    }

    private long logStart() throws IOException {
        return get("status").getJSONObject("log").getLongValue("start");
    }

    private static Frame topicKeptFor(int hours) {
        return PutTopicRequest.of("audit", 1, "+reserve.time=" + hours).encode();
    }

    @Test
    void aLiveSettingIsInForceBeforeRetentionFirstRunsAndNeedsOnlyTheLog() throws IOException {
        String[] deletingAtOnce = {"maxLogBytes=64K"};
        restartWith(deletingAtOnce);
        set("maxLogBytes", "1G").json();
        fillLogFiles();
        stop();
        DiskOperations.deleteTree(SystemDisk.INSTANCE, folder.resolve("data/keel"));
        DiskOperations.deleteTree(SystemDisk.INSTANCE, folder.resolve("data/config"));

        restartWith(deletingAtOnce);

        try (RawClient client = new RawClient(broker.brokerAddress())) {
            assertThat(BrokerFixture.stored(client)).hasSize(10);
        }
        assertThat(get("config").getJSONObject("sources")).containsEntry("maxLogBytes", "config set");
        HttpCall.post(broker.httpAddress(), "/api/config/unset", "{'key':'maxLogBytes'}")
                .json();
        await().until(() -> logStart() > 0);
    }

    @Test
    void aLiveSettingOutlivesTheLogFileThatHeldIt() throws IOException {
        restartWith("maxLogBytes=64K");
        set("fileReservedTime", "720").json();
        fillLogFiles();
        await().until(() -> logStart() > 0);
        stop();
        DiskOperations.deleteTree(SystemDisk.INSTANCE, folder.resolve("data/keel"));

        restartWith("maxLogBytes=64K");

        assertRetention(720, "config set");
        assertThat(broker.retention()).hasHours(720);
    }

    @Test
    void aLaterEditOfTheKeyWinsForGood() throws IOException {
        restartWith("fileReservedTime=72");
        assertRetention(72, "broker.conf:1");
        set("fileReservedTime", "720").json();

        restartWith("# another key, and another spelling", "FILE_RESERVED_TIME = 072", "deleteWhen=05");
        assertRetention(720, "config set");

        restartWith("fileReservedTime=100");
        assertRetention(100, "broker.conf:1");

        restartWith("fileReservedTime=72");
        assertRetention(72, "broker.conf:1");
    }

    @Test
    void anEditBeforeTheChangeOrARemovedLineDoesNotWin() throws IOException {
        restartWith();
        assertRetention(72, "default");
        writeFile("fileReservedTime=24");
        set("fileReservedTime", "720").json();

        restartWith("fileReservedTime=24");
        assertRetention(720, "config set");

        restartWith();
        assertRetention(720, "config set");
    }

    @Test
    void aTopicCannotBePromisedMoreThanTheLogKeeps() throws IOException {
        restartWith();
        try (RawClient client = new RawClient(broker.brokerAddress())) {
            client.refused(topicKeptFor(720), ResponseCode.INVALID_PARAMETER, "fileReservedTime keeps the log for 72");
            client.ok(topicKeptFor(72));
            client.refused(topicKeptFor(73), ResponseCode.INVALID_PARAMETER, "fileReservedTime");

            set("fileReservedTime", "720").json();
            client.ok(topicKeptFor(720));
            set("fileReservedTime", "719").isRefused(400, "the topic audit keeps messages for 720 hours");
        }
        assertRetention(720, "config set");
    }
}
