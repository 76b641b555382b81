package io.keelmq.broker.internal.launch;

import static java.util.Objects.requireNonNull;

import io.keelmq.broker.internal.Broker;
import io.keelmq.broker.internal.config.BrokerConfig;
import io.keelmq.broker.internal.config.Listeners;
import io.keelmq.broker.internal.settings.ProcessEnvironment;
import io.keelmq.broker.internal.settings.Settings;
import io.keelmq.broker.internal.settings.ValidationReport;
import io.keelmq.common.internal.net.Endpoint;
import io.keelmq.core.internal.security.AuthenticationConfig;
import io.keelmq.replication.internal.ReplicaSetConfig;
import io.keelmq.transport.internal.CertificateConfig;
import io.keelmq.transport.internal.TlsDetector;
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

/**
 * Starts the broker process, or only checks its settings. {@code bin/start-broker.sh} runs it with {@code [--check] -c
 * FILE}.
 */
public final class BrokerMain {
    private static final int EXIT_FAILED = 1;
    private static final int EXIT_BAD_SETTINGS = 2;
    /** The exit code of {@code -XX:+ExitOnOutOfMemoryError}, which does not cover direct memory. */
    private static final int EXIT_OUT_OF_MEMORY = 3;

    private BrokerMain() {}

    public static void main(String[] args) throws InterruptedException {
        boolean check = args.length == 3 && args[0].equals("--check");
        if (args.length != (check ? 3 : 2) || !args[args.length - 2].equals("-c")) {
            printError("usage: BrokerMain [--check] -c FILE");
            System.exit(EXIT_BAD_SETTINGS);
        }
        Path file = Path.of(args[args.length - 1]);
        Logging.prepare();
        ValidationReport report = new ValidationReport();
        ProcessEnvironment environment = ProcessEnvironment.ofThisProcess();
        Optional<Settings> settings = Settings.read(file, environment, report);
        if (check || settings.isEmpty()) {
            report.notes().forEach(note -> printError("note: " + note));
            report.warnings().forEach(warning -> printError("warning: " + warning));
            report.errors().forEach(error -> printError("error: " + error));
        }
        if (settings.isEmpty()) {
            System.exit(EXIT_BAD_SETTINGS);
        } else if (check) {
            settings.get().effectiveLines().forEach(BrokerMain::print);
            print("# The settings are valid.");
        } else {
            try {
                serve(settings.get(), environment.installation(), report);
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

    private static void serve(Settings settings, Path installation, ValidationReport report)
            throws IOException, InterruptedException {
        StartStopGuard<Broker> guard = new StartStopGuard<>();
        Runtime.getRuntime().addShutdownHook(new Thread(() -> stop(guard), "keel-stop"));
        Logging.start(installation, settings.logLevel());
        Thread.setDefaultUncaughtExceptionHandler(BrokerMain::uncaught);
        for (String note : report.notes()) {
            log().info("{}", note);
        }
        for (String warning : report.warnings()) {
            print("warning: " + warning);
        }
        Optional<Broker> broker = guard.start(() -> Broker.start(settings.brokerConfig(), settings.startupSettings()));
        if (broker.isPresent()) {
            printSummary(broker.get(), settings.brokerConfig());
        }
        Thread.currentThread().join(); // only a signal ends the process, even if all broker threads are daemons
    }

    /** Prints instead of logging, because scripts wait for the last line whatever the log level or destination is. */
    private static void printSummary(Broker broker, BrokerConfig config) {
        Listeners listeners = config.listeners();
        InetAddress bindAddress = listeners.bindAddress();
        String bound = listeners.advertised().equals(Endpoint.of(broker.brokerAddress()))
                ? ""
                : " (bound to " + NetUtil.toAddressString(bindAddress) + ")";
        print("Name service  " + listeners.nameService() + bound);
        print("Broker        " + listeners.advertised() + bound + ", VIP port "
                + broker.vipAddress().getPort() + ", " + config.brokerName() + " of " + config.clusterName());
        listeners
                .extra()
                .forEach(extra -> print(
                        "Also at       " + extra.advertised() + " (bound to " + Endpoint.of(extra.bound()) + ")"));
        print("Console       " + config.consoleUrl());
        config.nameServers().addresses().forEach(server -> print("Registers at  " + server));
        ReplicaSetConfig replicaSet = config.replicaSet();
        if (replicaSet != null) {
            print("Replication   node " + replicaSet.node() + ", Raft port " + Endpoint.of(replicaSet.listen()));
        }
        AuthenticationConfig users = config.security().users();
        CertificateConfig certificate = config.security().certificate();
        print("Users         " + (users == null ? "none needed" : users.file()));
        print("TLS           " + (certificate == null ? TlsDetector.Mode.DISABLED : certificate.mode()));
        print("Store         " + config.store().root());
        print("Flush mode    " + (replicaSet == null ? config.store().flush().mode() : "on the disks of a majority"));
        print("Retention     " + broker.retention().toHours() + " hours");
        print("KeelMQ is ready (pid " + ProcessHandle.current().pid() + ", Java "
                + Runtime.version().feature() + ")");
        Logging.detachConsoleIfInBackground();
    }

    private static void stop(StartStopGuard<Broker> guard) {
        try {
            if (guard.stop()) {
                print("KeelMQ has stopped");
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

    /** Prints the reason and halts the JVM, so that the reason is the last line of output. */
    private static void fail(String action, Throwable cause) {
        String reason = cause.toString();
        if (cause instanceof AccessDeniedException) {
            reason = cause.getMessage() + ": permission denied";
        } else if (cause instanceof IOException
                && cause.getMessage() != null
                && !(cause instanceof FileSystemException bare && bare.getReason() == null)) {
            reason = cause.getMessage();
        }
        printError("error: KeelMQ could not " + action + ": " + reason);
        Runtime.getRuntime().halt(EXIT_FAILED);
    }

    private static Logger log() {
        return LoggerFactory.getLogger(BrokerMain.class);
    }

    private static void print(String line) {
        System.out.println(ControlCharacters.escape(line));
    }

    private static void printError(String line) {
        System.err.println(ControlCharacters.escape(line));
    }
}
