package io.keelmq.replicaset;

import static org.assertj.core.api.Assertions.assertThat;

import com.alibaba.fastjson2.JSON;
import java.io.IOException;
import org.junit.jupiter.api.Test;

/** Tests that a setting changed at run time survives a failover. */
class ReplicatedSettingsTest extends ReplicaSetFixture {
    private void startNode(int node, int hoursInItsFile) throws IOException {
        replicaSet.set("fileReservedTime", "" + hoursInItsFile);
        replicaSet.start(node);
    }

    private int retentionOf(int node) throws IOException {
        return replicaSet.ports(node).api("status").getIntValue("retentionHours");
    }

    @Test
    void aLiveSettingSurvivesAFailoverUntilAFileIsEdited() throws IOException {
        for (int node = 1; node <= 3; node++) {
            startNode(node, 70 + node); // files that differ between nodes are not edits
        }
        int next = replicaSet.followers().get(0);
        int edited = replicaSet.followers().get(1);
        admin("config set fileReservedTime 720 --yes").lines();
        replicaSet.awaitCaughtUp(next);
        replicaSet.awaitCaughtUp(edited);

        replicaSet.stop(next);
        startNode(next, 70 + next);
        replicaSet.leader();
        transferLeadershipTo(next);
        assertThat(JSON.parseObject(
                        admin("config get fileReservedTime --json").lines().get(0)))
                .containsEntry("value", "720")
                .containsEntry("source", "config set");
        assertThat(retentionOf(next)).isEqualTo(720);

        replicaSet.stop(edited);
        startNode(edited, 100);
        replicaSet.leader();
        transferLeadershipTo(edited);
        assertThat(retentionOf(edited)).isEqualTo(100);
    }
}
