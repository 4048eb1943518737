package io.pinotsorted.bench.report;

import io.pinotsorted.bench.cases.DashboardCases;
import io.pinotsorted.bench.cases.EverydayCases;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;

/** The generated sections of the benchmark page, and the charts that they show. */
public final class Report {
  private static final Pattern SLOT =
      Pattern.compile("(<!-- bench: ([a-z-]+) -->\\R).*?(<!-- /bench -->)", Pattern.DOTALL);

  /** The cases that a user decides by. */
  private static final String CHOSEN =
      "layout/(interleaved-.*|disjoint-asc/all|disjoint-desc/10)|(filter/10%|type/string|width/20-columns|sorted/0%|segments/1000)/all"
          + "|route/single-stage/10k|concurrent/8/all|export/.*|join/.*";

  private final Results results;

  /** The folder, beside the page, that holds its charts. */
  private final String chartFolder;

  private final Map<String, String> sections = new LinkedHashMap<>();
  private final Map<String, String> charts = new LinkedHashMap<>();

  public Report(Results results) {
    this.results = results;
    chartFolder = results.setup().cluster() ? "cluster-benchmarks" : "benchmarks";
    sections.put("setup", setup());
    sections.put("targets", Tables.verdicts(Targets.judge(results)));
    sections.put("losses", Tables.losses(results.cases()));
    if (results.setup().cluster()) {
      addTimes("times", "On a cluster", ".*");
      addMedians("tpch", EverydayCases.TPCH);
      addMedians("everyday", EverydayCases.OTHERS);
      addMedians("dashboards", DashboardCases.PREFIX);
      String others =
          String.join(
              "|",
              EverydayCases.TPCH,
              EverydayCases.OTHERS,
              DashboardCases.PREFIX,
              "cost-",
              "sweep");
      sections.put(
          "operators", Tables.medians(named("(?!" + others + ").*"), Report::withoutUsualSize));
      sections.put("sweep", Tables.slower(named("sweep.*")));
      sections.put("costs", Tables.costs(results.cases()));
      sections.put("notes", Tables.notes(results));
    } else {
      addLocalSections();
    }
  }

  private void addLocalSections() {
    List<CaseResult> chosen = named(CHOSEN);
    sections.put(
        "chosen",
        chart("chosen", "Chosen cases", chosen, Figures::wallMs)
            + Tables.medians(chosen, UnaryOperator.identity()));
    addTimes("exports", "Exports", "export/.*");
    addTimes("layouts", "Layouts, directions and limits", "layout/.*");
    addCosts();
    addTimes("queries", "Filters, expressions and keys", "(base|filter|expression|keys)/.*");
    addTimes("columns", "Key types, nulls and width", "(type|nulls|width)/.*");
    addTimes("sorted-share", "Share of sorted segments", "sorted/.*");
    addTimes("block-size", "Block size", "block-size/.*");
    if (results.setup().options().isEmpty()) {
      sections.merge("sorted-share", Defaults.sortedRatio(named("sorted/.*")), String::concat);
      sections.merge("block-size", Defaults.blockSize(named("block-size/.*")), String::concat);
    }
    addTimes("growth", "Rows and segments", "(scale|segments)/.*");
    addTimes("routes", "Routes and concurrent queries", "(route|concurrent|threads)/.*");
    addTimes("joins", "Joins", "join/.*");
    sections.put("loops", Tables.loops(results.loops()));
  }

  /** Writes {@code report.md} with every section, and returns its path. */
  public Path writeTo(Path folder) throws IOException {
    StringBuilder page = new StringBuilder("# Benchmark results\n");
    sections.forEach((name, text) -> page.append("\n## " + name + "\n\n" + text));
    writeCharts(folder, page.toString());
    return Files.writeString(folder.resolve("report.md"), page);
  }

  /** Replaces what lies between each {@code <!-- bench: NAME -->} and {@code <!-- /bench -->}. */
  public void publish(Path page) throws IOException {
    String filled =
        SLOT.matcher(Files.readString(page))
            .replaceAll(
                slot -> {
                  String text = sections.get(slot.group(2));
                  if (text == null) {
                    throw new IllegalArgumentException(
                        "%s asks for '%s', but the sections are %s"
                            .formatted(page, slot.group(2), sections.keySet()));
                  }
                  return Matcher.quoteReplacement(
                      slot.group(1) + "\n" + text + "\n" + slot.group(3));
                });
    Path folder = writeCharts(page.toAbsolutePath().resolveSibling(""), filled);
    results.write(folder.resolve(Results.FILE_NAME));
    Files.writeString(page, filled);
  }

  /** Those that {@code page} shows. */
  private Path writeCharts(Path parent, String page) throws IOException {
    Path folder = Files.createDirectories(parent.resolve(chartFolder));
    for (Map.Entry<String, String> chart : charts.entrySet()) {
      if (page.contains("/" + chart.getKey() + ")")) {
        Files.writeString(folder.resolve(chart.getKey()), chart.getValue());
      }
    }
    return folder;
  }

  private String setup() {
    Results.Setup setup = results.setup();
    String text =
        "Measured on %s with %s cores, Java %s and a %s of %s."
            .formatted(
                setup.machine(),
                setup.cores(),
                setup.java(),
                setup.cluster() ? "client heap" : "heap",
                Units.size((double) setup.maxHeapMb()));
    if (setup.scale() != 1) {
      text +=
          " **The tables were at scale %s; the targets are set for scale 1.**"
              .formatted(Units.number(setup.scale()));
    }
    if (!setup.options().isEmpty()) {
      text += setup.cluster() ? " Stock and ON" : " ON and AUTO";
      text += " also had `" + String.join("; ", setup.options()) + "`.";
    }
    return text + "\n";
  }

  private void addTimes(String section, String title, String names) {
    List<CaseResult> cases = named(names);
    sections.put(section, chart(section, title, cases, Figures::wallMs) + Tables.times(cases));
  }

  private void addMedians(String section, String prefix) {
    sections.put(
        section,
        Tables.medians(
            named(prefix + ".*"), name -> StringUtils.substringBetween(name, prefix, "/")));
  }

  private static String withoutUsualSize(String name) {
    return StringUtils.removeEnd(name, "/3000000");
  }

  private void addCosts() {
    String chart =
        chart("first-row", "Time to first row", named("layout/.*/(1m|all)"), Figures::firstRowMs);
    List<CaseResult> cases =
        results.cases().stream()
            .filter(
                result ->
                    result.name().matches("layout/(.*/all|interleaved-asc/.*)")
                        || result.outcomes().values().stream().anyMatch(it -> it.heap() != null))
            .toList();
    sections.put("costs", chart + Tables.costs(cases));
  }

  /** Draws a chart, and returns the Markdown that shows it. */
  private String chart(
      String name, String title, List<CaseResult> cases, Function<Figures, Spread> measure) {
    if (cases.isEmpty()) {
      return "";
    }
    charts.put(name + ".svg", Chart.draw(title, cases, measure));
    return "![%s](%s/%s.svg)\n\n".formatted(title, chartFolder, name);
  }

  private List<CaseResult> named(String pattern) {
    return results.cases().stream()
        .filter(result -> result.name().matches(pattern) && !result.outcomes().isEmpty())
        .toList();
  }
}
