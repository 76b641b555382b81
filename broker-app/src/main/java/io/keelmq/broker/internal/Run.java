package io.keelmq.broker.internal;

import io.keelmq.broker.internal.inspect.Desk;
import io.keelmq.broker.internal.metadata.MetadataWriter;
import io.keelmq.broker.internal.security.Needs;
import io.keelmq.broker.internal.security.Security;
import io.keelmq.broker.internal.settings.LiveSettingBindings;
import io.keelmq.broker.internal.settings.LiveSettings;
import io.keelmq.broker.internal.settings.SettingBaselines;
import io.keelmq.broker.internal.topics.TopicRetention;
import io.keelmq.commitlog.internal.disk.Disk;
import io.keelmq.replication.internal.ReplicaSet;
import io.keelmq.store.internal.MessageStore;
import io.keelmq.store.internal.StoreMonitor;
import io.keelmq.store.internal.support.StorePaths;
import java.io.Closeable;
import java.io.IOException;
import java.time.Duration;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** An open store with all that serves it. A single broker has one; a member of a group has a new one after each time it has led. */
final class Run implements Closeable {
    private final MessageStore store;
    private final MetadataWriter writer = new MetadataWriter();
    private final Desk desk = new Desk();
    private final Disk disk;
    private @Nullable Services services;
    private @Nullable LiveSettings settings;

    /** Takes the store over. */
    Run(MessageStore store, Disk disk) {
        this.store = store;
        this.disk = disk;
    }

    void serve(Front front, @Nullable ReplicaSet group) {
        Security security = front.security();
        Services serving = new Services(front, store, writer, group);
        services = serving;
        store.onVisible(serving::onVisible);
        OperatorServices.Parts parts = serving.forOperators();
        StoreMonitor monitor = store.monitor();
        settings = new LiveSettings(
                front.shown(),
                new LiveSettingBindings(
                        front.config(),
                        parts.topics(),
                        parts.groups(),
                        monitor.retention(),
                        monitor.log().fileBytes()),
                store.settings(),
                new SettingBaselines(
                        disk, new StorePaths(front.config().store().root()).settingBaselines(), group != null));
        TopicRetention.warnOfLonger(retention(), store.metadata().topics());
        store.start();
        OperatorServices operators =
                new OperatorServices(front.config(), settings, store, security, parts, desk, front.time());
        front.server()
                .serve(
                        front.time(),
                        loop -> Needs.requireDeclared(operators.addTo(serving.routesFor(
                                loop,
                                group == null ? security.newGate() : new FollowerGate(security.newGate(), group)))),
                        serving::housekeeping);
        front.readiness().run(operators.forHttp());
    }

    /** The term is 0 for a single broker. */
    void lead(long term) {
        // If this fails, the edits still win, and the next start tries again.
        var unused = writer.submit(Objects.requireNonNull(settings)::removeOverridden);
        Objects.requireNonNull(services).lead(term);
    }

    Duration retention() {
        return store.monitor().retention().policy().maxAge();
    }

    /** So that no more clients are sent here. */
    void leaveRoutes() throws IOException {
        if (services != null) {
            services.cluster().close();
        }
    }

    @Override
    public void close() throws IOException {
        try (store;
                writer;
                desk) {
            leaveRoutes();
        }
    }
}
