package io.keelmq.broker.internal;

import io.keelmq.broker.internal.config.BrokerConfig;
import io.keelmq.broker.internal.config.ExtraListener;
import io.keelmq.broker.internal.config.Listeners;
import io.keelmq.commitlog.internal.disk.Time;
import io.keelmq.core.internal.security.Authenticator;
import io.keelmq.core.internal.security.SecurityFiles;
import io.keelmq.http.internal.HttpFrontend;
import io.keelmq.http.internal.Readiness;
import io.keelmq.remoting.internal.RemotingPorts;
import io.keelmq.remoting.internal.nameservice.BrokerRegistry;
import io.keelmq.store.internal.support.ProgressListener;
import io.keelmq.transport.internal.ListenPort;
import io.keelmq.transport.internal.NetworkServer;
import io.keelmq.transport.internal.ServerCertificate;
import java.io.IOException;
import java.net.InetSocketAddress;

/**
 * Holds what lives as long as the broker's process, while a replica closes and reopens its store: the event loops and their
 * ports, the users, the certificate, and the brokers that have registered with the name service.
 */
final class ProcessResources implements AutoCloseable {
    final SecurityFiles securityFiles = new SecurityFiles();
    final Readiness readiness = new Readiness();
    final BrokerRegistry registry;
    final Authenticator authenticator;
    final ServerCertificate certificate;
    final NetworkServer server;
    final RemotingPorts remotingPorts;

    /** An exception's message is meant for the operator. */
    ProcessResources(BrokerConfig config, Time time) throws IOException {
        registry = new BrokerRegistry(time::monotonicNanos);
        try {
            authenticator = securityFiles.openUsers(config.security().users(), time);
            certificate = new ServerCertificate(config.security().certificate(), securityFiles);
            int threads = config.eventLoops() > 0
                    ? config.eventLoops()
                    : Runtime.getRuntime().availableProcessors();
            server = new NetworkServer(threads, config.limits().network(), certificate.tls(), time::monotonicNanos);
        } catch (IOException | RuntimeException e) {
            securityFiles.close();
            throw e;
        }
        remotingPorts = new RemotingPorts(server);
    }

    /** Opens all ports, and returns them as they were bound. Only HTTP is served at once. */
    Listeners bind(Listeners wanted) throws IOException {
        int nameServicePort = remotingPorts.bindNameService(wanted.bindAddress(), wanted.nameServicePort());
        int brokerPort = remotingPorts.bindBroker(wanted.bindAddress(), wanted.brokerPort());
        for (ExtraListener extra : wanted.extra()) {
            remotingPorts.bindExtra(extra.bound(), extra.advertised());
        }
        Listeners.Http http = wanted.http();
        int httpPort = server.bindChannels(
                new ListenPort(
                        new InetSocketAddress(http.bindAddress(), http.port()), "the console's port", "httpListenPort"),
                new HttpFrontend(readiness, http.allowedHosts(), authenticator, certificate.tls()));
        return wanted.withPorts(brokerPort, nameServicePort, httpPort);
    }

    /** Reports a recovery to the log and to the readiness probe. */
    ProgressListener recoveryProgress() {
        ProgressListener log = ProgressListener.logged(Time.SYSTEM);
        return new ProgressListener() {
            @Override
            public void report(String activity, long doneBytes, long totalBytes) {
                log.report(activity, doneBytes, totalBytes);
                readiness.reportRecovery(activity, doneBytes, totalBytes);
            }

            @Override
            public void reportQueues(String activity, int doneQueues, int totalQueues) {
                log.reportQueues(activity, doneQueues, totalQueues);
                readiness.reportQueueRecovery(activity, doneQueues, totalQueues);
            }
        };
    }

    @Override
    public void close() {
        try (securityFiles) {
            server.close();
        }
    }
}
