# What a panel shows of a map: where cells are drawn, and the frame around them.

# For each map, the drawn positions of its `cells` and of the `background`, the
# `box` that holds all but the `n_far` far-off cells, and the panel's `frame`.
mapViews <- function(maps, background, dims, zoom) {
    lapply(maps, function(map) {
        own <- seq_len(nrow(map))
        points <- rbind(
            cellPositions(map, dims), cellPositions(background, dims)
        )
        axes <- seq_along(dims)
        far <- zoom & isFar(points[axes])
        box <- data.frame(lapply(points, function(v) range(v[!far])))
        margin <- 0.06 * longerSide(box[axes])
        points[axes] <- Map(function(v, ends) {
            pmin(pmax(v, ends[1] - margin), ends[2] + margin)
        }, points[axes], box[axes])
        box[axes] <- box[axes] + c(-margin, margin) / 2
        frame <- data.frame(lapply(points, range))
        if (length(dims) == 2) {
            frame <- widened(frame, if (length(maps) > 1) 1 else 1 / 2)
        }
        list(
            cells = points[own, ], background = points[-own, ], box = box,
            n_far = sum(far), frame = frame
        )
    })
}

cellPositions <- function(map, dims) {
    if (is.null(map)) return(NULL)
    data.frame(
        x = unname(map[, dims[1]]),
        y = if (length(dims) == 2) {
            unname(map[, dims[2]])
        } else {
            evenSpread(nrow(map), sqrt(2))
        }
    )
}

# Multiples of an irrational `step` scatter over 0 to 1 with no random numbers.
evenSpread <- function(n, step) (seq_len(n) * step) %% 1

# Whether each point is further from the bulk than the bulk is wide. The bulk is
# what remains when a handful is set aside at each end of each axis.
isFar <- function(points) {
    n <- nrow(points)
    handful <- floor(min(n / 20, max(10, n / 100)))
    at <- c(1 + handful, n - handful)
    bulk <- lapply(points, function(v) sort(v, partial = at)[at])
    reach <- longerSide(bulk)
    reach > 0 & Reduce(`|`, Map(function(v, ends) {
        v < ends[1] - reach | v > ends[2] + reach
    }, points, bulk))
}

# A box is a list of each axis's two ends.
longerSide <- function(box) max(vapply(box, diff, 0))

# Grows the shorter side to at least `share` of the longer.
widened <- function(box, share) {
    least <- share * longerSide(box)
    data.frame(lapply(box, function(ends) {
        ends + c(-1, 1) * max(0, least - diff(ends)) / 2
    }))
}

frameLayers <- function(views) {
    dashes <- function(view) {
        corners <- data.frame(
            x = view$box$x[c(1, 2, 2, 1, 1)], y = view$box$y[c(1, 1, 2, 2, 1)]
        )
        corners[rep(view$n_far > 0, 5), ]
    }
    list(
        if (mostFar(views) > 0) {
            ggplot2::geom_path(
                stat = viewStat(views, dashes), colour = "grey50",
                linetype = "dashed", linewidth = 0.3
            )
        },
        ggplot2::geom_blank(stat = viewStat(views, function(view) view$frame))
    )
}

mostFar <- function(views) max(vapply(views, `[[`, 0L, "n_far"))

farCaption <- function(views) {
    if (mostFar(views) == 0) return(NULL)
    ggplot2::labs(caption = paste0(
        "Far-off cells (", if (length(views) > 1) "up to ",
        withCommas(mostFar(views)),
        ") are pulled in, and drawn outside the dashed line."
    ))
}

mapAxes <- function(maps, dims) {
    titles <- unique(lapply(maps, function(map) colnames(map)[dims]))
    if (length(titles) > 1 || is.null(titles[[1]])) {
        titles <- list(paste("Dimension", dims))
    }
    strip <- length(dims) == 1
    list(
        ggplot2::labs(x = titles[[1]][1], y = if (!strip) titles[[1]][2]),
        if (strip) ggplot2::scale_y_continuous(breaks = NULL),
        if (strip) ggplot2::theme(aspect.ratio = 1 / 3),
        if (!strip && length(maps) == 1) ggplot2::coord_fixed()
    )
}
