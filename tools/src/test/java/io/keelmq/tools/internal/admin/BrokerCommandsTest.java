package io.keelmq.tools.internal.admin;

import static org.assertj.core.api.Assertions.assertThat;

import com.alibaba.fastjson2.JSONObject;
import io.keelmq.tools.internal.FakeTerminal;
import io.keelmq.tools.internal.LiveBroker;
import java.util.List;
import org.junit.jupiter.api.Test;
import picocli.CommandLine.Command;

class BrokerCommandsTest extends AdminFixture {
    @Test
    void statusShowsWhatTheBrokerHolds() {
        sendOrders("a", "b");
        assertThat(admin("status --json").objects().get(0))
                .containsEntry("messagesIn", 2)
                .containsEntry("topics", 1);
        assertThat(admin("status").out()).contains("broker-a", broker.address().toString(), " SYNC_FLUSH", "1 topic");
    }

    @Test
    void aLiveSettingActsAtOnceAndAPathCannotBeSet() {
        admin("config set autoCreateTopicEnable false").lines();
        assertThat(column("value", "config get AUTO_CREATE_TOPIC_ENABLE")).containsExactly("false");
        assertThat(admin("send -t fresh x").failure(1)).contains("fresh");

        assertThat(admin("config set fileReservedTime 1").exitCode()).isNotZero();
        admin("config set fileReservedTime 168 --yes").lines();
        assertThat(column("retentionHours", "status")).containsExactly("168");
        assertThat(admin("config get fileReservedTime").out()).contains("SOURCE", "config set");
        admin("config unset fileReservedTime --yes").lines();
        assertThat(column("retentionHours", "status")).containsExactly("72");

        assertThat(admin("config set storePathRootDir elsewhere").failure(1)).contains("storePathRootDir");
        assertThat(admin("config set brokerPermission 9").failure(1)).contains("brokerPermission");
        assertThat(admin("config get absent").failure(1)).contains("no setting");
    }

    @Test
    void capacityIsSizeTimesRateTimesRetentionTimesReplicas() {
        JSONObject needed = admin("capacity --size 1KiB --rate 1000 --retention 1d --replicas 3 --json")
                .objects()
                .get(0);
        assertThat(needed.getLongValue("bodyBytes")).isEqualTo(1024L * 1000 * 86_400 * 3);
        assertThat(needed.getLongValue("neededBytes")).isEqualTo(1324L * 1300 * 86_400 * 3);
        assertThat(admin("capacity --size 1KiB --rate 1000").out()).contains("265.4 GB");
        assertThat(admin("capacity --size 1KiB").failure(2)).contains("--rate");

        sendOrders("x".repeat(100));
        LiveBroker.Outcome live = admin("capacity --live --json");
        assertThat(live.objects().get(0).getLongValue("neededBytes")).isPositive();
        assertThat(live.err()).contains("not be a typical day");
    }

    @Test
    void theCompletionScriptKnowsTheCommands() {
        assertThat(admin("completion").out()).contains("complete -F", "doctor", "--dry-run");
    }

    @Test
    void everyCommandsHelpHasAnExample() {
        List<String> commands = new AdminMain(FakeTerminal.piped().terminal())
                .commands().stream()
                        .map(type -> type.getAnnotation(Command.class).name())
                        .toList();
        assertThat(commands)
                .contains("topic", "doctor")
                .allSatisfy(
                        command -> assertThat(admin(command + " --help").out()).contains("Example"));
    }
}
