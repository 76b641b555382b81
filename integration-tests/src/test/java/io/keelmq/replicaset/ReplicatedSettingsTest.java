package io.keelmq.replicaset;

import static org.assertj.core.api.Assertions.assertThat;

import com.alibaba.fastjson2.JSON;
import java.io.IOException;
import org.junit.jupiter.api.Test;

class ReplicatedSettingsTest extends ReplicaSetFixture {
    private void startNode(int node, int hoursInItsFile) throws IOException {
        group.set("fileReservedTime", "" + hoursInItsFile);
        group.start(node);
    }

    private int retentionOf(int node) throws IOException {
        return group.ports(node).api("status").getIntValue("retentionHours");
    }

    @Test
    void aLiveSettingSurvivesAFailoverUntilAFileIsEdited() throws IOException {
        for (int node = 1; node <= 3; node++) {
            startNode(node, 70 + node); // files that differ are not edits
        }
        int next = group.followers().get(0);
        int edited = group.followers().get(1);
        admin("config set fileReservedTime 720 --yes").lines();
        group.awaitCaughtUp(next);
        group.awaitCaughtUp(edited);

        group.stop(next);
        startNode(next, 70 + next);
        group.leader();
        handOver(next);
        assertThat(JSON.parseObject(
                        admin("config get fileReservedTime --json").lines().get(0)))
                .containsEntry("value", "720")
                .containsEntry("source", "config set");
        assertThat(retentionOf(next)).isEqualTo(720);

        group.stop(edited);
        startNode(edited, 100);
        group.leader();
        handOver(edited);
        assertThat(retentionOf(edited)).isEqualTo(100);
    }
}
