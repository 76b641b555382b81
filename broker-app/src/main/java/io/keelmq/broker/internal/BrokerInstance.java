package io.keelmq.broker.internal;

import static java.util.Objects.requireNonNull;

import io.keelmq.broker.internal.config.BrokerConfig;
import io.keelmq.broker.internal.config.Listeners;
import io.keelmq.broker.internal.settings.LiveSettingBindings;
import io.keelmq.broker.internal.settings.LiveSettings;
import io.keelmq.broker.internal.settings.SettingBaselines;
import io.keelmq.broker.internal.settings.StartupSettings;
import io.keelmq.commitlog.internal.disk.Disk;
import io.keelmq.commitlog.internal.disk.Time;
import io.keelmq.core.internal.BrokerCore;
import io.keelmq.core.internal.CoreServices;
import io.keelmq.core.internal.cluster.ReplicaSet;
import io.keelmq.core.internal.config.ListenerInfo;
import io.keelmq.core.internal.doctor.SecurityChecks;
import io.keelmq.core.internal.topics.TopicRetention;
import io.keelmq.http.internal.Readiness;
import io.keelmq.remoting.internal.NameService;
import io.keelmq.remoting.internal.RemotingConfig;
import io.keelmq.remoting.internal.RemotingFrontend;
import io.keelmq.remoting.internal.nameservice.NameServiceCluster;
import io.keelmq.store.internal.MessageStore;
import io.keelmq.store.internal.StoreMonitor;
import io.keelmq.store.internal.support.StorePaths;
import java.io.Closeable;
import java.io.IOException;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Connects one open store to the core and the front ends. A single broker has one instance. A replica gets a new one each
 * time that it reopens its store, which it does after losing the leadership.
 */
final class BrokerInstance implements Closeable {
    private final BrokerConfig config;
    private final MessageStore store;
    private final @Nullable ReplicaSet replicaSet;
    private final Time time;
    private @Nullable BrokerCore core;
    private @Nullable NameServiceCluster cluster;
    private @Nullable LiveSettings settings;

    /** Closing the instance closes the store. */
    BrokerInstance(BrokerConfig config, MessageStore store, @Nullable ReplicaSet replicaSet, Time time) {
        this.config = config;
        this.store = store;
        this.replicaSet = replicaSet;
        this.time = time;
    }

    /** Starts the store's threads, and begins to accept clients. */
    void serve(ProcessResources process, StartupSettings startup, Disk disk) {
        BrokerCore running = new BrokerCore(config.forCore(), store, replicaSet, time);
        core = running;
        RemotingConfig remoting = config.forRemoting();
        NameService nameService = new NameService(remoting, running.routes(), process.registry, replicaSet);
        cluster = nameService.cluster();
        // Stored settings take effect before the store starts, or retention could run once with the file's value.
        settings = newLiveSettings(running, startup, disk);
        TopicRetention.warnOfLonger(retention(), store.metadata().topics());
        store.start();
        Listeners listeners = config.listeners();
        CoreServices services = running.start(
                cluster,
                settings,
                new ListenerInfo(
                        listeners.advertised().toString(),
                        listeners.http().port(),
                        listeners.bindAddress(),
                        listeners.storeAddress()),
                new SecurityChecks(
                        process.securityFiles,
                        process.authenticator.hasUsers(),
                        listeners.isExposed(),
                        process.certificate::validUntil,
                        time));
        process.remotingPorts.serve(new RemotingFrontend(
                remoting, services, running.sizeLimit(), process.authenticator, nameService, replicaSet));
        process.server.serve(running::newShard, () -> {
            running.expireIdleState();
            process.registry.expire();
        });
        process.readiness.setRunning(new Readiness.Running(services.admin(), services.metrics(), running.health()));
    }

    private LiveSettings newLiveSettings(BrokerCore running, StartupSettings startup, Disk disk) {
        StoreMonitor monitor = store.monitor();
        return new LiveSettings(
                startup,
                new LiveSettingBindings(
                        config,
                        running.topics(),
                        running.groups(),
                        monitor.retention(),
                        monitor.log().fileBytes()),
                store.settings(),
                new SettingBaselines(
                        disk, new StorePaths(config.store().root()).settingBaselines(), replicaSet != null));
    }

    /** Takes up the duties of the node that may write. The Raft term is 0 for a single broker. */
    void becomeLeader(long term) {
        // If this fails, the edits of the settings file still win, and the next start tries again.
        var unused = requireNonNull(core).writer().submit(requireNonNull(settings)::removeOverridden);
        core.becomeLeader();
        requireNonNull(cluster).start(term);
    }

    Duration retention() {
        return store.monitor().retention().policy().maxAge();
    }

    /** Deregisters from other name servers, so that they send no more clients here. */
    void leaveRoutes() throws IOException {
        if (cluster != null) {
            cluster.close();
        }
    }

    @Override
    public void close() throws IOException {
        try (store;
                BrokerCore closing = core) {
            leaveRoutes();
        }
    }
}
