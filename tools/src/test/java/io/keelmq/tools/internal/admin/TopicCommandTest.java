package io.keelmq.tools.internal.admin;

import static org.assertj.core.api.Assertions.assertThat;

import com.alibaba.fastjson2.JSONObject;
import io.keelmq.tools.internal.FakeTerminal;
import io.keelmq.tools.internal.LiveBroker;
import io.keelmq.tools.internal.LiveBroker.Outcome;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TopicCommandTest {
    private static LiveBroker broker;

    @BeforeAll
    static void start(@TempDir Path folder) throws IOException {
        broker = new LiveBroker(folder);
    }

    @AfterAll
    static void stop() throws IOException {
        broker.close();
    }

    @Test
    void updateKeepsWhatIsNotNamed() {
        assertThat(admin("topic create kept --queues 2 --flush sync_flush --retention-hours 6")
                        .lines())
                .containsExactly("Created topic kept on broker-a: 2 queues, flush SYNC_FLUSH, retention 6 h.");

        admin("topic update kept --queues 5").lines();
        assertThat(listed("kept"))
                .containsEntry("readQueues", 5)
                .containsEntry("writeQueues", 5)
                .containsEntry("flush", "SYNC_FLUSH")
                .containsEntry("retentionHours", 6);

        admin("topic update kept --flush default").lines();
        assertThat(listed("kept"))
                .containsEntry("readQueues", 5)
                .doesNotContainKey("flush")
                .containsEntry("retentionHours", 6);

        admin("topic update kept --retention-hours default").lines();
        assertThat(listed("kept").getJSONObject("attributes")).isEmpty();
    }

    @Test
    void deduplicationAndTimeToLiveAreSetAndRemoved() {
        assertThat(admin("topic create once --dedup-window 10m --ttl 2h --ttl-dead-letter true")
                        .lines())
                .singleElement()
                .asString()
                .endsWith("de-duplication 600 s, time to live 7200 s, expired messages to dead letters.");
        assertThat(admin("topic update once --ttl 1500ms").failure(2)).contains("whole seconds");

        admin("topic update once --dedup-window 0 --ttl-dead-letter false").lines();

        assertThat(listed("once").getJSONObject("attributes")).isEqualTo(Map.of("ttl.seconds", "7200"));
    }

    @Test
    void createNeverChangesATopic() {
        admin("topic create twice --queues 2").lines();

        assertThat(admin("topic create twice --queues 2").lines())
                .singleElement()
                .asString()
                .startsWith("Already have topic twice");
        assertThat(admin("topic create twice --queues 3").failure(1)).contains("other settings (2 queues");
        assertThat(listed("twice")).containsEntry("readQueues", 2);
    }

    @Test
    void systemTopicsAreHiddenUnlessAskedFor() {
        admin("topic create shown").lines();

        assertThat(admin("topic list").lines())
                .anyMatch(line -> line.matches("shown +broker-a +4 +read-write +default +default"))
                .noneMatch(line -> line.startsWith("TBW102"));
        assertThat(admin("topic list --all").lines()).anyMatch(line -> line.startsWith("TBW102"));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"purge asked", "delete asked", "update asked --queues 1", "update asked --retention-hours 1"})
    void destructiveCommandsNeedConfirmation(String command) {
        admin("send -t asked --queue 3 precious").lines();
        JSONObject before = listed("asked");

        assertThat(admin("topic " + command).failure(1)).endsWith("add --yes to go ahead");
        assertThat(broker.run(AdminMain::new, FakeTerminal.typing("\n"), "topic " + command)
                        .failure(1))
                .contains("[y/N]", "cancelled");
        assertThat(listed("asked")).isEqualTo(before);
        assertThat(admin("consume -t asked").lines()).contains("precious");
    }

    @Test
    void purgeDropsTheMessagesAndAGroupIsToldOfItsLoss() {
        admin("send -t purged --queue 0 one two").lines();
        admin("consume -t purged -g g --count 1").lines();

        broker.run(AdminMain::new, FakeTerminal.typing("Yes\r\n"), "topic purge purged")
                .lines();
        admin("send -t purged --queue 0 three").lines();

        assertThat(admin("consume -t purged").lines()).containsExactly("three");
        Outcome resumed = admin("consume -t purged -g g");
        assertThat(resumed.lines()).containsExactly("three");
        assertThat(resumed.err()).contains("offset 1 of queue 0 of purged", "going on from 2");
    }

    @Test
    void aDeletedTopicIsGone() {
        admin("send -t deleted one").lines();

        assertThat(admin("topic delete deleted --yes").lines()).containsExactly("Deleted topic deleted.");
        assertThat(admin("consume -t deleted").failure(1)).contains("does not exist");
        assertThat(admin("topic delete deleted --yes").failure(1)).contains("does not exist");
    }

    @Test
    void mistakesGetOneLineThatNamesThem() {
        assertThat(admin("topic update nothing").failure(2)).contains("name something to change");
        assertThat(admin("topic update nothing --queues 2").failure(1)).contains("topic nothing does not exist");
        assertThat(admin("topic create nothing --queues 0").failure(2)).contains("--queues must be from 1 to 131,072");
        assertThat(admin("topic create nothing --flush often").failure(2)).contains("SYNC_FLUSH");
        assertThat(admin("topic create nothing --retention-hours 2d").failure(2))
                .contains("whole number");
        assertThat(admin("topic delete TBW102 --yes").failure(1)).contains("could not delete topic TBW102");
    }

    private static JSONObject listed(String topic) {
        return admin("topic list --json").objects().stream()
                .filter(row -> topic.equals(row.get("topic")))
                .findFirst()
                .orElseThrow();
    }

    private static Outcome admin(String words) {
        return broker.run(AdminMain::new, FakeTerminal.piped(), words);
    }
}
