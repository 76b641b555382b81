package io.keelmq.broker.internal.launch;

import static java.util.Objects.requireNonNull;

import io.keelmq.broker.internal.Broker;
import io.keelmq.broker.internal.BrokerConfig;
import io.keelmq.broker.internal.Listeners;
import io.keelmq.broker.internal.network.Tls;
import io.keelmq.broker.internal.security.SecurityConfig;
import io.keelmq.broker.internal.settings.ProcessEnvironment;
import io.keelmq.broker.internal.settings.Settings;
import io.keelmq.broker.internal.settings.ValidationReport;
import io.keelmq.common.internal.net.Endpoint;
import io.keelmq.replication.internal.ReplicaSetConfig;
import io.netty.util.NetUtil;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.Path;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What {@code bin/start-broker.sh} runs: {@code [--check] -c FILE}. */
public final class BrokerMain {
    private static final int EXIT_FAILED = 1;
    private static final int EXIT_BAD_SETTINGS = 2;
    /** As for {@code -XX:+ExitOnOutOfMemoryError}, which sees the heap only. */
    private static final int EXIT_OUT_OF_MEMORY = 3;

    private BrokerMain() {}

    public static void main(String[] args) throws InterruptedException {
        boolean check = args.length == 3 && args[0].equals("--check");
        if (args.length != (check ? 3 : 2) || !args[args.length - 2].equals("-c")) {
            complain("usage: BrokerMain [--check] -c FILE");
            System.exit(EXIT_BAD_SETTINGS);
        }
        Path file = Path.of(args[args.length - 1]);
        Logging.hush();
        ValidationReport findings = new ValidationReport();
        Optional<Settings> settings = Settings.read(file, ProcessEnvironment.ofThisProcess(), findings);
        if (check || settings.isEmpty()) {
            findings.notes().forEach(note -> complain("note: " + note));
            findings.warnings().forEach(warning -> complain("warning: " + warning));
            findings.errors().forEach(error -> complain("error: " + error));
        }
        if (settings.isEmpty()) {
            System.exit(EXIT_BAD_SETTINGS);
        } else if (check) {
            settings.get().effectiveLines().forEach(BrokerMain::say);
            say("# The settings are valid.");
        } else {
            try {
                serve(settings.get(), findings);
            } catch (IOException e) {
                fail("start", e);
            } catch (UncheckedIOException e) {
                fail("start", requireNonNull(e.getCause()));
            } catch (RuntimeException | Error bug) {
                log().error("The start failed", bug);
                fail("start", bug);
            }
        }
    }

    private static void serve(Settings settings, ValidationReport findings) throws IOException, InterruptedException {
        StartStopGuard<Broker> lifecycle = new StartStopGuard<>();
        Runtime.getRuntime().addShutdownHook(new Thread(() -> stop(lifecycle), "keel-stop"));
        Logging.start(settings.logLevel());
        Thread.setDefaultUncaughtExceptionHandler(BrokerMain::uncaught);
        for (String note : findings.notes()) {
            log().info("{}", note);
        }
        for (String warning : findings.warnings()) {
            say("warning: " + warning);
        }
        Optional<Broker> broker =
                lifecycle.start(() -> Broker.start(settings.brokerConfig(), settings.startupSettings()));
        if (broker.isPresent()) {
            announce(broker.get(), settings.brokerConfig());
        }
        Thread.currentThread().join(); // only a signal ends the process, whatever kind the broker's threads are
    }

    /** Printed, not logged: scripts wait for the last line, whatever the log's level or destination. */
    private static void announce(Broker broker, BrokerConfig config) {
        Listeners listeners = config.listeners();
        InetAddress bindAddress = listeners.bindAddress();
        String bound = listeners.advertised().equals(Endpoint.of(broker.brokerAddress()))
                ? ""
                : " (bound to " + NetUtil.toAddressString(bindAddress) + ")";
        say("Name service  " + listeners.nameService() + bound);
        say("Broker        " + listeners.advertised() + bound + ", VIP port "
                + broker.vipAddress().getPort() + ", " + config.brokerName() + " of " + config.clusterName());
        listeners
                .extra()
                .forEach(extra ->
                        say("Also at       " + extra.advertised() + " (bound to " + Endpoint.of(extra.bound()) + ")"));
        say("Console       " + config.consoleUrl());
        config.nameServers().addresses().forEach(server -> say("Registers at  " + server));
        ReplicaSetConfig group = config.group();
        if (group != null) {
            say("Replication   node " + group.node() + ", for the others at " + Endpoint.of(group.listen()));
        }
        SecurityConfig.Users users = config.security().users();
        SecurityConfig.Certificate certificate = config.security().certificate();
        say("Users         " + (users == null ? "none needed" : users.file()));
        say("TLS           " + (certificate == null ? Tls.Mode.DISABLED : certificate.mode()));
        say("Store         " + config.store().root());
        say("Flush mode    " + (group == null ? config.store().flush().mode() : "on the disks of a majority"));
        say("Retention     " + broker.retention().toHours() + " hours");
        say("KeelMQ is ready (pid " + ProcessHandle.current().pid() + ", Java "
                + Runtime.version().feature() + ")");
        Logging.leaveConsoleIfInBackground();
    }

    private static void stop(StartStopGuard<Broker> lifecycle) {
        try {
            if (lifecycle.stop()) {
                say("KeelMQ has stopped");
            }
        } catch (Exception e) {
            log().error("The stop failed", e);
            fail("stop cleanly", e);
        }
    }

    private static void uncaught(Thread thread, Throwable thrown) {
        try {
            log().error("Thread {} has died", thread.getName(), thrown);
        } finally {
            if (thrown instanceof OutOfMemoryError) {
                Runtime.getRuntime().halt(EXIT_OUT_OF_MEMORY);
            }
        }
    }

    /** Halts, so that no thread prints after the reason. */
    private static void fail(String action, Throwable cause) {
        String reason = cause.toString();
        if (cause instanceof AccessDeniedException) {
            reason = cause.getMessage() + ": permission denied";
        } else if (cause instanceof IOException
                && cause.getMessage() != null
                && !(cause instanceof FileSystemException bare && bare.getReason() == null)) {
            reason = cause.getMessage();
        }
        complain("error: KeelMQ could not " + action + ": " + reason);
        Runtime.getRuntime().halt(EXIT_FAILED);
    }

    private static Logger log() {
        return LoggerFactory.getLogger(BrokerMain.class);
    }

    private static void say(String line) {
        System.out.println(ControlCharacters.escape(line));
    }

    private static void complain(String line) {
        System.err.println(ControlCharacters.escape(line));
    }
}
