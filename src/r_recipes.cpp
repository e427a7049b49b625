#include "r_recipes.h"

#include "recipes/paper/device.h"

namespace vasc::r {
namespace {

bool is(const Rcpp::List& settings, const char* name, const char* value) {
    return Rcpp::as<std::string>(settings[name]) == value;
}

void read_shared(const Rcpp::List& settings, TrainingOptions& o) {
    o.seed = static_cast<uint32_t>(Rcpp::as<int>(settings["seed"]));
    o.encoder = Rcpp::as<std::vector<size_t>>(settings["encoder"]);
    o.decoder = Rcpp::as<std::vector<size_t>>(settings["decoder"]);
    o.learn_variance = is(settings, "variance", "learned");
    o.dropout = settings["dropout"];
    o.zero_inflation = settings["zero_inflation"];
    o.kl_weight = settings["kl_weight"];
    o.adam = is(settings, "optimiser", "adam");
    o.learning_rate = settings["learning_rate"];
    o.batch_size = settings["batch_size"];
    o.max_epochs = settings["max_epochs"];
}

}  // namespace

fast::Options as_fast_options(const Rcpp::List& settings) {
    fast::Options o;
    read_shared(settings, o);
    o.n_pcs = settings["n_pcs"];
    o.adds_components = settings["adds_components"];
    o.adds_dimensions = settings["adds_dimensions"];
    o.noise_floor = settings["noise_floor"];
    o.excess_power = settings["excess_power"];
    o.score_variance = settings["score_variance"];
    o.batch_strength = settings["batch_strength"];
    o.n_latent = settings["n_latent"];
    o.start_log_variance = settings["start_log_variance"];
    o.sampled_genes = settings["sampled_genes"];
    o.gene_prior = settings["gene_prior"];
    o.likelihood_rate = settings["likelihood_rate"];
    o.epoch_steps = settings["epoch_steps"];
    o.cool_down = settings["cool_down"];
    o.layout.n_dimensions = settings["ncomponents"];
    o.layout.n_neighbours = settings["n_neighbours"];
    o.layout.neighbour_weight = settings["neighbour_weight"];
    o.layout.anchor_weight = settings["anchor_weight"];
    return o;
}

paper::Options as_paper_options(const Rcpp::List& settings) {
    paper::Options o;
    read_shared(settings, o);
    o.n_latent = settings["ncomponents"];
    o.l1 = settings["l1"];
    if (is(settings, "temperature", "annealed")) o.cooling = settings["cooling"];
    o.coldest = settings["coldest"];
    o.renewal = settings["renewal"];
    o.min_epochs = settings["min_epochs"];
    o.check_every = settings["check_every"];
    o.min_improvement = settings["min_improvement"];
    o.on_cuda = is(settings, "device", "cuda");
    return o;
}

std::unique_ptr<Recipe> as_recipe(const Rcpp::List& settings, const Input& input,
                                  const Design& design) {
    if (is(settings, "recipe", "paper")) {
        return std::make_unique<paper::PaperRecipe>(input, as_paper_options(settings));
    }
    return std::make_unique<fast::FastRecipe>(input, design, as_fast_options(settings));
}

}  // namespace vasc::r

// [[Rcpp::export(rng = false)]]
std::string cpp_cuda_problem() { return vasc::paper::cuda_problem(); }
