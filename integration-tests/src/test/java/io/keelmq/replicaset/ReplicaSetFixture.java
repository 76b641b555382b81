package io.keelmq.replicaset;

import static org.assertj.core.api.Assertions.assertThat;

import io.keelmq.client.Admin;
import io.keelmq.client.Message;
import io.keelmq.client.Producer;
import io.keelmq.client.QueueId;
import io.keelmq.client.ReceivedMessage;
import io.keelmq.client.internal.connection.ConnectionPool;
import io.keelmq.client.internal.connection.Futures;
import io.keelmq.client.internal.connection.SecuritySettings;
import io.keelmq.common.internal.net.Address;
import io.keelmq.protocol.internal.frame.Frame;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** Gives each test an embedded replica set, and helpers to send, read and run admin commands. */
abstract class ReplicaSetFixture {
    @TempDir
    Path folder;

    EmbeddedReplicaSet replicaSet;

    @BeforeEach
    void createReplicaSet() {
        replicaSet = new EmbeddedReplicaSet(folder);
    }

    @AfterEach
    void stop() {
        replicaSet.close();
    }

    AdminResult admin(String words) {
        return AdminResult.run(("-n " + replicaSet.nameServices() + " " + words).split(" ", -1));
    }

    /** Sends one request that the SDK's API cannot express, and returns the response. */
    static Frame call(Address server, Frame request) throws IOException {
        try (ConnectionPool connections = new ConnectionPool(SecuritySettings.NONE)) {
            return Futures.await(connections.call(server, request, EmbeddedReplicaSet.TIMEOUT));
        }
    }

    void send(String... bodies) {
        try (Producer producer = Producer.builder(replicaSet.nameServices()).build()) {
            for (String body : bodies) {
                assertThat(producer.send(Message.of("orders", body)).queue().index())
                        .isZero();
            }
        }
    }

    List<String> read(long offset) {
        try (Admin admin = Admin.builder(replicaSet.nameServices()).build()) {
            return admin.read(new QueueId("orders", "broker-a", 0), offset, 100).stream()
                    .map(ReceivedMessage::bodyText)
                    .toList();
        }
    }

    void startWithTopic() throws IOException {
        replicaSet.start(1, 2, 3);
        replicaSet.leader();
        admin("topic create orders --queues 1").lines();
    }

    void transferLeadershipTo(int node) {
        assertThat(admin("cluster handover n" + node).lines()).containsExactly("n" + node + " leads now.");
    }
}
