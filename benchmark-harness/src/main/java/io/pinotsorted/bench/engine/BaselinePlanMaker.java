package io.pinotsorted.bench.engine;

import io.pinotsorted.orderby.SortedSelectionPlanMaker;
import java.io.File;
import java.net.MalformedURLException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.pinot.core.plan.Plan;
import org.apache.pinot.core.plan.maker.InstancePlanMakerImplV2;
import org.apache.pinot.core.plan.maker.PlanMaker;
import org.apache.pinot.core.query.executor.ResultsBlockStreamer;
import org.apache.pinot.core.query.request.context.QueryContext;
import org.apache.pinot.segment.spi.SegmentContext;
import org.apache.pinot.spi.env.PinotConfiguration;
import org.apache.pinot.spi.utils.CommonConstants.Server;

/**
 * Another release's plan maker. It shares Pinot's classes with this build, and none of the
 * plugin's. An embedded server makes its plan maker from a class name, so this class stands in for
 * that one.
 */
public final class BaselinePlanMaker extends InstancePlanMakerImplV2 {
  private static final String JARS_KEY = "baseline.jars";

  /** One loader serves every route, so that its code is compiled once, as this build's is. */
  private static final Map<String, ClassLoader> LOADERS = new ConcurrentHashMap<>();

  private PlanMaker release = new InstancePlanMakerImplV2();

  /** The query executor's keys that have it run the plan maker in these jars. */
  static Map<String, String> config(List<Path> jars) {
    String joined = StringUtils.join(jars, File.pathSeparator);
    return Map.of(Server.PLAN_MAKER_CLASS, BaselinePlanMaker.class.getName(), JARS_KEY, joined);
  }

  /** Throws {@link IllegalArgumentException} unless the jars hold a whole plan maker. */
  public static PlanMaker load(List<Path> jars) {
    return load(StringUtils.join(jars, File.pathSeparator));
  }

  private static PlanMaker load(String jars) {
    try {
      return LOADERS
          .computeIfAbsent(jars, ChildFirstLoader::new)
          .loadClass(SortedSelectionPlanMaker.class.getName())
          .asSubclass(PlanMaker.class)
          .getConstructor()
          .newInstance();
    } catch (ReflectiveOperationException | LinkageError e) {
      throw new IllegalArgumentException(
          "--baseline takes a plan maker's jar and the plugin jars that it needs, but %s gives %s"
              .formatted(jars, ExceptionUtils.getRootCauseMessage(e)),
          e);
    }
  }

  @Override
  public void init(PinotConfiguration config) {
    super.init(config);
    release = load(config.getProperty(JARS_KEY));
    release.init(config);
  }

  @Override
  public Plan makeInstancePlan(
      List<SegmentContext> segments, QueryContext query, ExecutorService pool) {
    return release.makeInstancePlan(segments, query, pool);
  }

  @Override
  public Plan makeStreamingInstancePlan(
      List<SegmentContext> segments,
      QueryContext query,
      ExecutorService pool,
      ResultsBlockStreamer streamer) {
    return release.makeStreamingInstancePlan(segments, query, pool, streamer);
  }

  /** A plugin class that the jars lack is an error: this build's would be timed in its place. */
  private static final class ChildFirstLoader extends URLClassLoader {
    ChildFirstLoader(String jars) {
      super("baseline", new URL[0], BaselinePlanMaker.class.getClassLoader());
      for (String jar : StringUtils.split(jars, File.pathSeparator)) {
        if (!Files.exists(Path.of(jar))) {
          throw new IllegalArgumentException("--baseline names " + jar + ", which does not exist");
        }
        try {
          addURL(Path.of(jar).toUri().toURL());
        } catch (MalformedURLException e) {
          throw new IllegalArgumentException(jar, e);
        }
      }
    }

    @Override
    protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
      if (!name.startsWith("io.pinotsorted.")) {
        return super.loadClass(name, resolve);
      }
      synchronized (getClassLoadingLock(name)) {
        Class<?> loaded = findLoadedClass(name);
        return loaded != null ? loaded : findClass(name);
      }
    }
  }
}
