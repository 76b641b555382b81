package io.keelmq.client;

import io.keelmq.client.internal.admin.TopicAdmin;
import io.keelmq.client.internal.admin.TopicSettings;
import io.keelmq.client.internal.route.BrokerEndpoint;
import io.keelmq.client.internal.route.Route;
import java.util.Map;

/** Exposes one broker's settings for a topic as a {@link TopicInfo}. */
record DefaultTopicInfo(BrokerEndpoint endpoint, TopicSettings settings) implements TopicInfo {
    @Override
    public String name() {
        return settings.name();
    }

    @Override
    public String broker() {
        return endpoint.name();
    }

    @Override
    public int readQueues() {
        return settings.readQueues();
    }

    @Override
    public int writeQueues() {
        return settings.writeQueues();
    }

    @Override
    public boolean isReadable() {
        return (settings.perm() & Route.PERM_READ) != 0;
    }

    @Override
    public boolean isWritable() {
        return (settings.perm() & Route.PERM_WRITE) != 0;
    }

    @Override
    public boolean isSystem() {
        return TopicAdmin.isSystemTopic(endpoint, name());
    }

    @Override
    public Map<String, String> attributes() {
        return settings.attributes();
    }
}
